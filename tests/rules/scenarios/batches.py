# %% slices that overlap, over two epochs
fit(model, opt, list(zip(X[:64].split(8), Y[:64].split(8))), epochs=2)
with torch.no_grad():
    print(F.cross_entropy(model.eval()(X[48:]), Y[48:]))  # <- train-eval-overlap
# %% slices that meet, over two epochs
fit(model, opt, list(zip(X[:48].split(8), Y[:48].split(8))), epochs=2)
accuracy(model, [(X[48:], Y[48:])])
