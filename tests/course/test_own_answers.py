"""Run `12_build_your_own` from top to bottom with answers that are not its own solutions."""

import sys
from types import ModuleType

import nbformat
import pytest
from helpers import ROOT

from hardattn.course import check

CELLS = nbformat.read(ROOT / "notebooks/12_build_your_own.ipynb", 4).cells

WITH_LOOPS = """
def make_vocabulary(words):
    letters = sorted({letter for word in words for letter in word})
    return {letter: 2 + k for k, letter in enumerate(letters)} | {"EOS": 1, "SOS": 0}
---
def to_ids(word, vocabulary):
    return (0, *map(vocabulary.get, word), 1)
---
class Encoder(nn.Module):
    def __init__(self, ids, size):
        super().__init__()
        self.embedding = nn.Embedding(len(vocabulary), 32)
        self.lstm = nn.LSTM(32, 32, bidirectional=True)

    def forward(self, source):
        return self.lstm(self.embedding(source.T))[0].transpose(0, 1)
---
class Decoder(nn.Module):
    def __init__(self, ids, size):
        super().__init__()
        self.embedding = nn.Embedding(ids, size)
        self.gru = nn.GRU(size, size, batch_first=True)

    def forward(self, written):
        return self.gru(self.embedding(written))[0]
---
def masked_policy(logits, source):
    V = len(vocabulary)
    logits[..., [3, 4, 3 + V, 4 + V]] = float("-inf")
    for i in (0, -1):
        logits[:, i, :, 1:3] = float("-inf")
    return torch.log_softmax(logits, -1)
---
def select_arcs(log_policy, source, target):
    needed = target[:, None, 1:].expand(-1, source.shape[1], -1)
    copies = source[:, :, None] == needed
    def writing(first):
        return log_policy.gather(3, first + needed[..., None])[..., 0]
    shift, copy = (torch.where(copies, log_policy[..., k], -torch.inf) for k in (1, 2))
    return torch.stack([log_policy[..., 0], shift, writing(3), copy, writing(3 + len(symbols))], 3)
---
def forward_algorithm(arcs):
    rows, columns = arcs.shape[:2]
    ways = {(0, 0): [torch.tensor(0.0)]}
    for i in range(rows):
        for j in range(columns):
            alpha = torch.logsumexp(torch.stack(ways[i, j]), 0)
            for action, (down, across) in enumerate([(1, 0), (1, 1), (1, 1), (0, 1), (0, 1)]):
                ways.setdefault((i + down, j + across), []).append(alpha + arcs[i, j, action])
    return torch.logsumexp(torch.stack(ways[rows, columns - 1]), 0)
---
def train_epoch(model, optimizer, batches):
    model.train()
    total = 0
    for source, target in batches:
        loss = -model(source, target).sum() / len(source)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        total += loss.item()
    return total / len(batches)
---
def greedy_decode(log_policy, source):
    V, i, written = len(vocabulary), 0, []
    while i < len(source) and len(written) < 50:
        policy = log_policy(torch.tensor([source]), torch.tensor([[SOS, *written]]))
        action = policy[0, i, -1].argmax()
        if action >= 3 + V:
            written.append(action - 3 - V)
        elif action == COPY:
            written.append(source[i])
        else:
            written += [] if action == DELETE else [source[i] if action < 3 else action - 3]
            i += 1
    return written
---
class OtherEncoder(nn.Module):
    def __init__(self, ids, size):
        super().__init__()
        self.embedding, self.position = nn.Embedding(ids, size), nn.Embedding(20, size)
        self.attention = MultiheadAttention(size, 8)

    def forward(self, source):
        x = self.embedding(source.T) + self.position(torch.arange(source.shape[1]))[:, None]
        return (x + self.attention(x, x, x)[0]).transpose(0, 1)
"""

WITH_LAYERS = """
def make_vocabulary(words):
    vocabulary = {"SOS": 0, "EOS": 1}
    for letter in sorted("".join(words)):
        vocabulary.setdefault(letter, len(vocabulary))
    return vocabulary
---
def to_ids(word, vocabulary):
    return [vocabulary["SOS"]] + [vocabulary[letter] for letter in word] + [vocabulary["EOS"]]
---
class Encoder(nn.Module):
    def __init__(self, ids, size):
        super().__init__()
        self.embedding = nn.Sequential(nn.Embedding(ids, size), nn.Dropout(0.1))
        self.gru = nn.GRU(size, size, batch_first=True, bidirectional=True)

    def forward(self, source):
        return sum(self.gru(self.embedding(source))[0].chunk(2, dim=-1))
---
class Decoder(nn.Module):
    def __init__(self, ids, size):
        super().__init__()
        self.embedding, self.convolution = nn.Embedding(ids, size), nn.Conv1d(size, size, 3)

    def forward(self, written):
        return self.convolution(nn.functional.pad(self.embedding(written).mT, (2, 0))).mT
---
def masked_policy(logits, source):
    V = (logits.shape[-1] - 3) // 2
    penalty = torch.zeros_like(logits)
    penalty[..., 3:5] = penalty[..., 3 + V : 5 + V] = -torch.inf
    penalty[..., 1:3][source < 2] = -torch.inf
    return (logits + penalty) - (logits + penalty).logsumexp(-1, keepdim=True)
---
def select_arcs(log_policy, source, target):
    V, columns = (log_policy.shape[-1] - 3) // 2, []
    for j, needed in enumerate(target.T[1:]):
        picked = [log_policy[b, :, j, [0, 1, 3 + t, 2, 3 + V + t]] for b, t in enumerate(needed)]
        columns.append(torch.stack(picked))
        for copy in (1, 3):
            columns[j][..., copy].masked_fill_(source != needed[:, None], -torch.inf)
    return torch.stack(columns, 2)
---
def forward_algorithm(arcs):
    rows, columns = arcs.shape[:2]
    alpha = {(0, 0): torch.zeros(1)}
    for i in range(rows):
        for j in range(columns):
            for action, (down, across) in enumerate([(1, 0), (1, 1), (1, 1), (0, 1), (0, 1)]):
                after, way = (i + down, j + across), alpha[i, j] + arcs[i, j, action]
                if way > -torch.inf:
                    alpha[after] = torch.logaddexp(alpha[after], way) if after in alpha else way
    return alpha[rows, columns - 1]
---
def train_epoch(model, optimizer, batches):
    losses = []
    for batch in batches:
        model.zero_grad()
        losses.append(-model(*batch).mean())
        losses[-1].backward()
        optimizer.step()
    return torch.stack(losses).mean().item()
---
def greedy_decode(log_policy, source):
    written = torch.tensor([[SOS]])
    for i, symbol in enumerate(source):
        while written.shape[1] <= 50:
            column = log_policy(torch.tensor([source]), written)[0, i, -1].argmax().item()
            inserts, named = divmod(column - SUBSTITUTE, len(symbols))
            if column != DELETE:
                new = torch.tensor([[symbol if column < SUBSTITUTE else named]])
                written = torch.cat([written, new], dim=1)
            if column != COPY and inserts < 1:
                break
    return written[0, 1:].tolist()
---
class OtherEncoder(nn.Module):
    def __init__(self, ids, size):
        super().__init__()
        self.embedding = nn.Embedding(ids, size)
        self.convolution = nn.Conv1d(size, size, 5, padding=2)

    def forward(self, source):
        return self.convolution(self.embedding(source).mT).mT
"""

STARTING_FROM_NOTHING = """
def forward_algorithm(arcs):
    rows, columns = arcs.shape[:2]
    alpha = {(0, 0): torch.tensor(0.0)}
    for i in range(rows):
        for j in range(columns):
            for action, (down, across) in enumerate([(1, 0), (1, 1), (1, 1), (0, 1), (0, 1)]):
                after = i + down, j + across
                so_far = alpha.get(after, torch.tensor(-torch.inf))
                alpha[after] = torch.logaddexp(so_far, alpha[i, j] + arcs[i, j, action])
    return alpha[rows, columns - 1]
"""


def checked(code):
    scope = {}
    exec(f"import torch\n{code}", scope)
    return check(list(scope.values())[-1])


@pytest.mark.parametrize("answers", [WITH_LOOPS, WITH_LAYERS], ids=["loops", "layers"])
def test_right_answers_get_a_tick_and_work_in_every_later_cell(
    answers, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", notebook := ModuleType("__main__"))
    answers = iter(answers.split("---"))
    for cell in (cell for cell in CELLS if cell.cell_type == "code"):
        tags = cell.metadata.get("tags", [])
        exec(next(answers) if "exercise" in tags else cell.source, vars(notebook))
        if "parameters" in tags:
            notebook.passes, notebook.max_pairs = 4, 150
    assert capsys.readouterr().out.count("goes on with your own") == 10
    assert min(notebook.scores["your model"], notebook.scores["other encoder"]) > 0.25
    [comparison] = (cell for cell in CELLS if "def value_and_gradient" in cell.source)
    exec(comparison.source, vars(notebook))


def test_a_sum_that_starts_from_minus_infinity_is_told_why_it_fails():
    assert "its gradient has NaN. Merging two terms" in checked(STARTING_FROM_NOTHING).message


def test_ids_in_a_tensor_are_refused():
    code = "def to_ids(word, ids):\n    return torch.tensor([0, *map(ids.get, word), 1])"
    assert "a plain list of ints" in checked(code).message


def test_a_decoder_that_never_advances_is_stopped():
    code = "def greedy_decode(policy, x):\n    while True: policy(*torch.tensor([[x], [x]]))"
    assert "does not stop" in checked(code).message
