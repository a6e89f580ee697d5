# %% softmax layer before cross-entropy
model = mlp()
for x, y in loader:
    probabilities = nn.Softmax(1)(model(x))  # <- double-softmax
    model.zero_grad()
    F.cross_entropy(probabilities, y).backward()
    break
# %% softmax written by hand
for x, y in loader:
    e = model(x).exp()
    descend(opt, F.cross_entropy(e / e.sum(1, keepdim=True), y))  # <- double-softmax
# %% log-softmax before cross-entropy
fit(nn.Sequential(mlp(), nn.LogSoftmax(1)))
