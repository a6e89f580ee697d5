# %% no train() after validation
model = mlp(nn.Dropout(0.2))
opt = Adam(model.parameters())
for epoch in range(2):
    for x, y in loader:
        descend(opt, F.cross_entropy(model(x), y))  # <- train-in-eval-mode
    accuracy(model)
# %% batch norm in eval mode from the start
model = mlp(nn.BatchNorm1d(12)).eval()
opt = Adam(model.parameters())
for x, y in loader:
    descend(opt, F.cross_entropy(model(x), y))  # <- train-in-eval-mode
# %% no_grad without eval()
model = fit(mlp(nn.Dropout(0.2)))
with torch.no_grad():
    for x, y in val_loader:
        F.cross_entropy(model(x), y).item()  # <- eval-in-train-mode
# %% predictions read out in train mode
model = fit(mlp(nn.BatchNorm1d(12)))
with torch.inference_mode():
    print(model(VX).argmax(1).tolist())  # <- eval-in-train-mode
# %% eval() without no_grad
fit(model).eval()
for x, y in val_loader:
    (model(x).argmax(1) == y).sum().item()  # <- eval-builds-graph
# %% validation loss with a graph
fit(model).eval()
print(float(F.cross_entropy(model(VX), VY).detach()))  # <- eval-builds-graph
# %% forward called directly
for x, y in loader:
    descend(opt, F.cross_entropy(model.forward(x), y))  # <- direct-forward-call
# %% super().forward
class Scaled(nn.Linear):
    def forward(self, x):
        return 2 * super().forward(x)
accuracy(fit(Scaled(6, 3)))
