# %% slices that overlap, over two epochs
fit(model, opt, list(zip(X[:64].split(8), Y[:64].split(8))), epochs=2)
with torch.no_grad():
    print(F.cross_entropy(model.eval()(X[48:]), Y[48:]))  # <- train-eval-overlap
# %% slices that meet, over two epochs
fit(model, opt, list(zip(X[:48].split(8), Y[:48].split(8))), epochs=2)
accuracy(model, [(X[48:], Y[48:])])
# %% view for transpose, in the loop
rnn = nn.LSTM(2, 3)
opt = Adam(rnn.parameters())
for x, y in loader:
    steps = x.view(8, 3, 2).view(3, 8, 2)  # <- batch-mixing
    descend(opt, F.cross_entropy(rnn(steps)[0][-1], y))
# %% transpose in the loop
rnn = nn.LSTM(2, 3)
opt = Adam(rnn.parameters())
for x, y in loader:
    steps = x.view(8, 3, 2).transpose(0, 1).reshape(3, 8, 2)
    descend(opt, F.cross_entropy(rnn(steps)[0][-1], y))
