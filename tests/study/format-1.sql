-- A database of format 1, as a dump. Never edit it: every later version must open it.
BEGIN TRANSACTION;
CREATE TABLE attempts (
        id TEXT PRIMARY KEY, at TEXT NOT NULL, item_id TEXT NOT NULL, kind TEXT NOT NULL, concepts TEXT NOT NULL,
        answer TEXT NOT NULL, passed INTEGER NOT NULL, seconds REAL, verdict TEXT NOT NULL, context TEXT NOT NULL
    );
INSERT INTO "attempts" VALUES('0ce7b6a5134e4abf8f9679d185680f09','2026-12-25T08:26:24.057432+00:00','training-loop','code','["loop-order", "zero-grad", "train-eval", "loss-item", "no-grad"]','import torch


def train(model, train_loader, val_loader, criterion, optimizer, device, epochs):
    history = []
    for _ in range(epochs):
        model.train()
        train_loss = 0.0
        for inputs, targets in train_loader:
            inputs, targets = inputs.to(device), targets.to(device)
            loss = criterion(model(inputs), targets)
            loss.backward()
            optimizer.step()
            train_loss += loss.item()

        model.eval()
        val_loss = 0.0
        with torch.no_grad():
            for inputs, targets in val_loader:
                inputs, targets = inputs.to(device), targets.to(device)
                val_loss += criterion(model(inputs), targets).item()

        history.append((train_loss / len(train_loader), val_loss / len(val_loader)))
    return history
',0,200.0,'{"passed": false, "message": "Line 12: backward() adds to gradients that an earlier step has already used (stale-gradients).", "findings": [{"rule": "stale-gradients", "severity": "error", "file": "your_code.py", "line": 12, "message": "backward() adds to gradients that an earlier step has already used", "evidence": "Batch 2''s gradient is its own plus batch 1''s. Before this backward, 4.weight.grad[2, 16] still held -0.2342; batch 2 alone gives -0.02971; afterwards it held -0.2639.", "consequence": "Each update follows the sum of old gradients as well as the current one, so the weights overshoot and the loss swings or diverges.", "fix": "Call optimizer.zero_grad() once for each step: before backward(), or just after step().", "count": 23, "notes": [{"file": "your_code.py", "line": 13, "label": "this step applies the sum"}]}], "follow_up": "Walk me through your loop. What happens on the second batch?", "_details": {"mismatch": "The trained weights differ from those of one plain step for each training batch: for ''0.weight'', 240 of 240 values differ; at [0, 0], got -0.033939, but it should be -0.23942.", "line": null, "traceback": "", "output": "", "plots": [{"title": "Training loss", "x_label": "batch", "yours": [1.4032281637191772, 1.6055070161819458, 1.4623345136642456, 1.208511471748352, 1.1193944215774536, 1.6660113334655762, 1.1158429384231567, 1.641153335571289, 1.0765671730041504, 0.9070715308189392, 1.5925178527832031, 0.8284858465194702, 0.7183386087417603, 0.7712880969047546, 1.2043167352676392, 1.2237521409988403, 0.6271771192550659, 5.419656276702881, 3.43664813041687, 2.094205141067505, 3.122636556625366, 4.033725261688232, 2.898076057434082, 2.13713002204895], "right": [1.4032281637191772, 1.6055070161819458, 1.4814759492874146, 1.284531831741333, 1.2829703092575073, 1.4825624227523804, 1.1393178701400757, 1.289111614227295, 0.9396502375602722, 0.9826942682266235, 1.0935097932815552, 0.8396678566932678, 0.8263206481933594, 0.9779068827629089, 0.8229137659072876, 1.027380347251892, 0.6139750480651855, 0.699716329574585, 0.8446497321128845, 0.4200493395328522, 0.5442721843719482, 0.79665207862854, 0.8623439073562622, 0.8093921542167664]}, {"title": "Validation loss", "x_label": "epoch", "yours": [1.3828956683476765, 2.8392043511072793, 7.839315732320149], "right": [1.0805375774701436, 0.840677003065745, 0.7836261987686157]}], "readings": [], "graph": [], "is_question": false}}','{"seed": 1141052317, "help": {}}');
INSERT INTO "attempts" VALUES('ea3ccb78ff5e49bb80fd9ee2a2db0e45','2026-12-25T08:26:24.439505+00:00','training-loop','code','["loop-order", "zero-grad", "train-eval", "loss-item", "no-grad"]','import torch


def train(model, train_loader, val_loader, criterion, optimizer, device, epochs):
    history = []
    for _ in range(epochs):
        model.train()
        train_loss = 0.0
        for inputs, targets in train_loader:
            inputs, targets = inputs.to(device), targets.to(device)
            optimizer.zero_grad()
            loss = criterion(model(inputs), targets)
            loss.backward()
            optimizer.step()
            train_loss += loss.item()

        model.eval()
        val_loss = 0.0
        with torch.no_grad():
            for inputs, targets in val_loader:
                inputs, targets = inputs.to(device), targets.to(device)
                val_loss += criterion(model(inputs), targets).item()

        history.append((train_loss / len(train_loader), val_loss / len(val_loader)))
    return history
',1,230.0,'{"passed": true, "message": "Passed. It did the right thing in every trial, on fresh data.", "findings": [], "follow_up": null, "_details": {"mismatch": "", "line": null, "traceback": "", "output": "", "plots": [{"title": "Training loss", "x_label": "batch", "yours": [1.5165351629257202, 1.819018006324768, 1.4775395393371582, 1.3677842617034912, 1.12521231174469, 1.1667648553848267, 1.114143967628479, 1.0976810455322266, 0.7725648283958435, 0.9105467796325684, 0.7565891742706299, 1.0978387594223022, 0.7497982382774353, 1.0166187286376953, 0.7155728936195374, 0.6590589284896851, 0.47225964069366455, 0.7517845630645752, 0.6435592174530029, 0.543571949005127, 0.4589918255805969, 0.7148131728172302, 0.6213998198509216, 0.4593615233898163], "right": [1.5165351629257202, 1.819018006324768, 1.4775395393371582, 1.3677842617034912, 1.12521231174469, 1.1667648553848267, 1.114143967628479, 1.0976810455322266, 0.7725648283958435, 0.9105467796325684, 0.7565891742706299, 1.0978387594223022, 0.7497982382774353, 1.0166187286376953, 0.7155728936195374, 0.6590589284896851, 0.47225964069366455, 0.7517845630645752, 0.6435592174530029, 0.543571949005127, 0.4589918255805969, 0.7148131728172302, 0.6213998198509216, 0.4593615233898163]}, {"title": "Validation loss", "x_label": "epoch", "yours": [1.0092966953913372, 0.8098504741986593, 0.6766081154346466], "right": [1.0092966953913372, 0.8098504741986593, 0.6766081154346466]}], "readings": [], "graph": [], "is_question": false}}','{"seed": 1224140618, "help": {"hint": ["1"]}}');
CREATE TABLE drafts (item_id TEXT PRIMARY KEY, text TEXT NOT NULL, seconds REAL NOT NULL, at TEXT NOT NULL);
INSERT INTO "drafts" VALUES('attention','def attention(',3.0,'2026-12-25T08:26:24.442467+00:00');
CREATE TABLE exams (
        id TEXT PRIMARY KEY, started_at TEXT NOT NULL, ends_at TEXT NOT NULL, finished_at TEXT, questions TEXT NOT NULL
    );
CREATE TABLE help (
        id TEXT PRIMARY KEY, at TEXT NOT NULL, item_id TEXT NOT NULL, passes INTEGER NOT NULL,
        kind TEXT NOT NULL, detail TEXT NOT NULL
    );
INSERT INTO "help" VALUES('93de67ce7a0648a3a651916ea13a67a4','2026-12-25T08:26:24.062803+00:00','training-loop',0,'hint','1');
CREATE TABLE packs (folder TEXT PRIMARY KEY, loaded INTEGER NOT NULL);
CREATE TABLE replies (attempt_id TEXT PRIMARY KEY REFERENCES attempts, at TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "replies" VALUES('0ce7b6a5134e4abf8f9679d185680f09','2026-12-25T08:26:24.060255+00:00','They add up.');
CREATE TABLE showings (item_id TEXT PRIMARY KEY, seed INTEGER NOT NULL);
CREATE INDEX attempts_by_item ON attempts (item_id, passed);
CREATE INDEX attempts_by_time ON attempts (at);
CREATE INDEX help_by_item ON help (item_id, passes);
CREATE TRIGGER no_update_of_attempts BEFORE update ON attempts
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_delete_of_attempts BEFORE delete ON attempts
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_update_of_replies BEFORE update ON replies
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_delete_of_replies BEFORE delete ON replies
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_update_of_help BEFORE update ON help
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_delete_of_help BEFORE delete ON help
        BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
COMMIT;
PRAGMA application_id = 843202900;
PRAGMA user_version = 1;
