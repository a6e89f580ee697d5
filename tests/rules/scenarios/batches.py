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
# %% sorted one-hot labels
labels, order = Y.sort()
data = DataLoader(TensorDataset(X[order], F.one_hot(labels).float()), 8)  # <- unshuffled-sorted-data
fit(model, opt, data, criterion=lambda scores, y: -(y * scores.log_softmax(1)).sum(1).mean())
# %% one-hot labels that are mixed, though not shuffled
fit(model, opt, DataLoader(TensorDataset(X, F.one_hot(Y).float()), 8))
