"""Dropout on recurrent weights."""

from contextlib import suppress
from copy import deepcopy

import pytest
import torch
from helpers import DECODERS, plurals, random_model, tiny_settings

from hardattn import Transducer
from hardattn.models.inputs import collate, encode_rows
from hardattn.training import optimizer
from hardattn.training.distillation.stage import DistillationStage
from hardattn.training.weight_dropout import dropping_recurrent_weights


@pytest.mark.parametrize("decoder", DECODERS)
def test_gradients_are_those_of_masking_inside_the_graph(tmp_path, decoder):
    data = plurals(6)
    network = random_model(tmp_path, data, decoder=decoder).network
    batch = collate(encode_rows(data, network.vocabularies), network.device)
    reference = deepcopy(network)
    weights = dict(reference.named_parameters())
    torch.manual_seed(0)
    with dropping_recurrent_weights(network, 0.5):
        kept = {name: p != 0 for name, p in network.named_parameters() if "weight_hh" in name}
        network(batch).sum().backward()
    masked = {name: weights[name] * mask * 2 for name, mask in kept.items()}
    torch.func.functional_call(reference, masked, (batch,)).sum().backward()

    assert kept
    assert all(0.3 < mask.double().mean() < 0.7 for mask in kept.values())
    for name, parameter in network.named_parameters():
        assert torch.equal(parameter, weights[name])
        torch.testing.assert_close(parameter.grad, weights[name].grad)


def test_an_interrupt_leaves_the_weights_whole():
    lstm = torch.nn.LSTM(4, 4)
    before = lstm.weight_hh_l0.clone()
    with pytest.raises(KeyboardInterrupt), dropping_recurrent_weights(lstm, 0.5):
        raise KeyboardInterrupt
    assert torch.equal(lstm.weight_hh_l0, before)


@pytest.mark.parametrize(
    ("pairs", "changes", "rate"),
    [
        (8, {"dropout": 0.2}, 0.4),
        (8, {"dropout": 0.0}, 0.0),
        (8, {"dropout": 0.9}, 0.7),
        (8, {"use_features": False}, 0.0),
        (8, {"dropout": 0.2, "teachers": 0}, 0.4),
        (400, {}, 0.0),
    ],
)
def test_the_rate_follows_dropout_on_little_data(tmp_path, monkeypatch, pairs, changes, rate):
    rates = set()

    class DistillationReached(Exception):
        pass

    def stop(*_):
        raise DistillationReached

    def recorded(network, rate):
        rates.add(rate)
        return dropping_recurrent_weights(network, rate)

    monkeypatch.setattr(optimizer, "dropping_recurrent_weights", recorded)
    # The other teacher's steps are recorded too; the last epochs ease `dropout`, so skip them.
    monkeypatch.setattr(DistillationStage, "_answer", stop)
    settings = tiny_settings(tmp_path, **{"epochs": 2, "teachers": 2} | changes)
    with suppress(DistillationReached):
        Transducer(settings).fit(plurals(pairs))
    assert rates == {rate}
