# %% raw scores into CTC
for x in X.view(5, 2, 8, 6):
    scores = model(x).transpose(0, 1)
    descend(opt, F.ctc_loss(scores, torch.tensor([[1, 2], [2, 1]]), [8, 8], [2, 2]))  # <- nll-without-log-softmax
# %% CTC with label priors
for x in X.view(5, 2, 8, 6):
    scores = (model(x).log_softmax(2) - torch.tensor([0.8, 0.1, 0.1]).log()).transpose(0, 1)
    descend(opt, F.ctc_loss(scores, torch.tensor([[1, 2], [2, 1]]), [8, 8], [2, 2]))
