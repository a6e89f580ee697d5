# %% running total of tensors
total = 0
for x, y in loader:
    loss = F.cross_entropy(model(x), y)
    descend(opt, loss)
    total += loss  # <- graph-kept
# %% list of losses
history = []
for x, y in loader:
    loss = F.cross_entropy(model(x), y)
    descend(opt, loss)
    history.append(loss)  # <- graph-kept
# %% best loss kept
best = math.inf
for x, y in loader:
    loss = F.cross_entropy(model(x), y)
    descend(opt, loss)
    best = min(best, loss)
# %% loss rebuilt from a number
for x, y in loader:
    value = F.cross_entropy(model(x), y).item()  # <- broken-graph
    descend(opt, torch.tensor(value, requires_grad=True))
# %% argmax in the loss # raises
wrong = model(X).argmax(1)  # <- broken-graph
descend(opt, (wrong != Y).float().mean())
# %% penalty added as a number
for x, y in loader:
    scores = model(x)
    penalty = scores.pow(2).mean().item()  # <- broken-graph
    descend(opt, F.cross_entropy(scores, y) + 0.1 * penalty)
# %% straight-through estimator
for x, y in loader:
    scores = model(x)
    descend(opt, F.cross_entropy(scores + (scores.round() - scores).detach(), y))
