"""Each script trains a clean model and then one with a planted fault, so that a slow import is paid for once."""

import pytest
from check.pieces import places

LIGHTNING = """
import lightning as L
import torch
from torch import nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

class Clean(L.LightningModule):
    def __init__(self):
        super().__init__()
        self.net = nn.Sequential(nn.Linear(6, 16), nn.ReLU(), nn.Dropout(0.2), nn.Linear(16, 3))

    def training_step(self, batch, index):
        loss = F.cross_entropy(self.net(batch[0]), batch[1])
        self.log("loss", loss)
        return loss

    def validation_step(self, batch, index):
        self.log("val_loss", F.cross_entropy(self.net(batch[0]), batch[1]))

    def on_validation_epoch_end(self):
        print("validated")

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=0.01)

class Faulty(Clean):
    def training_step(self, batch, index):
        return F.cross_entropy(self.net(batch[0]).softmax(1), batch[1])  # planted

torch.manual_seed(0)
x = torch.randn(900, 6)
y = x[:, :3].argmax(1)
for model in (Clean(), Faulty()):
    best = L.pytorch.callbacks.ModelCheckpoint("checkpoints", filename="best", monitor="val_loss")
    trainer = L.Trainer(
        max_epochs=2, accelerator="cpu", callbacks=[best], accumulate_grad_batches=2, gradient_clip_val=1.0,
        num_sanity_val_steps=0, enable_progress_bar=False, enable_model_summary=False,
    )
    train = DataLoader(TensorDataset(x[:800], y[:800]), 8, shuffle=True)
    trainer.fit(model, train, DataLoader(TensorDataset(x[800:], y[800:]), 8))
    type(model).load_from_checkpoint(best.best_model_path)
"""

TRAINER = """
import torch
from tokenizers import Tokenizer, models
from torch.nn import functional as F
from transformers import BertConfig, BertForSequenceClassification, PreTrainedTokenizerFast, Trainer, TrainingArguments

def planted(outputs, labels, num_items_in_batch=None):
    return F.cross_entropy(outputs.logits.softmax(1), labels)  # planted

torch.manual_seed(0)
rows = [{"input_ids": ids, "labels": ids[0] % 3} for ids in torch.randint(1, 30, (240, 6))]
tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.WordLevel({"-": 0}, "-")), pad_token="-")
config = BertConfig(
    vocab_size=30, hidden_size=8, num_hidden_layers=1, num_attention_heads=2, intermediate_size=8, num_labels=3
)
for loss in (None, planted):
    arguments = TrainingArguments(
        "checkpoints", num_train_epochs=2, eval_strategy="epoch", save_strategy="epoch", save_total_limit=1,
        load_best_model_at_end=True, use_cpu=True, disable_tqdm=True, report_to=[],
    )
    model = BertForSequenceClassification(config)
    trainer = Trainer(
        model, arguments, train_dataset=rows[:200], eval_dataset=rows[200:], processing_class=tokenizer,
        compute_loss_func=loss,
    )
    trainer.train()
    trainer.save_model()
    BertForSequenceClassification.from_pretrained("checkpoints")
    PreTrainedTokenizerFast.from_pretrained("checkpoints")
    print("validated\\n" * sum("eval_loss" in entry for entry in trainer.state.log_history), end="")
"""

ACCELERATE = """
import torch
from accelerate import Accelerator
from torch import nn
from torch.nn import functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)
x = torch.randn(900, 6)
y = x[:, :3].argmax(1)
accelerator = Accelerator(cpu=True)

def clean(model, optimizer, x, y):
    accelerator.backward(F.cross_entropy(model(x), y))
    accelerator.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()

def faulty(model, optimizer, x, y):
    accelerator.backward(F.cross_entropy(model(x), y))  # planted
    optimizer.step()

for step in (clean, faulty):
    model = nn.Sequential(nn.Linear(6, 16), nn.ReLU(), nn.Dropout(0.2), nn.Linear(16, 3))
    model, optimizer, train, val = accelerator.prepare(
        model,
        torch.optim.SGD(model.parameters(), lr=0.01),
        DataLoader(TensorDataset(x[:800], y[:800]), 8, shuffle=True),
        DataLoader(TensorDataset(x[800:], y[800:]), 8),
    )
    for epoch in range(2):
        model.train()
        for batch in train:
            step(model, optimizer, *batch)
        model.eval()
        with torch.no_grad():
            losses = [F.cross_entropy(model(inputs), labels).item() for inputs, labels in val]
        print("validated")
    accelerator.save_state("checkpoints")
    accelerator.load_state("checkpoints")
"""


@pytest.mark.parametrize(
    ("script", "rule"),
    [(LIGHTNING, "double-softmax"), (TRAINER, "double-softmax"), (ACCELERATE, "stale-gradients")],
    ids=["lightning", "trainer", "accelerate"],
)
def test_only_the_planted_fault_is_found_at_the_users_line(project, capfd, monkeypatch, script, rule):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    path = project.write("train.py", script)
    for name in ("best.ckpt", "model.safetensors", "tokenizer.json"):
        project.write(f"checkpoints/{name}", "precious")
    before = project.snapshot()
    outcome = project.check_shortened()
    output = capfd.readouterr()
    assert outcome.report.crash is None
    assert output.out.count("validated\n") == 4, output.err  # each epoch, though each was cut short
    assert places(outcome) == [(rule, project.line_of("train.py", "# planted"))]
    assert outcome.report.findings[0].file == str(path)
    assert not outcome.complete
    assert project.snapshot() == before
