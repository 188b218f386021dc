"""A model on a CUDA device computes what it does on the CPU. These tests need such a device."""

import numpy as np
import pytest
import torch
from helpers import DECODERS, POOLINGS, plurals, tiny_settings

from hardattn import Ensemble, Transducer
from hardattn.analysis.quantities import decode_steps

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
CHANGES = [
    *({"decoder": decoder} for decoder in DECODERS),
    *({"features_pooling": pooling} for pooling in POOLINGS),
    {"teachers": 2, "epochs": 5, "snapshots": 2},
    {"alignment_prior": "phonetic", "scheduler": "averaged", "hidden_layers": 2},
]


@pytest.mark.parametrize("changes", CHANGES, ids=str)
def test_a_model_that_was_trained_on_cuda_agrees_with_its_copy_on_the_cpu(tmp_path, changes):
    data = plurals(8, 1)
    pairs, asked = (data.sources, data.targets, data.features), (data.sources, data.features)
    settings = tiny_settings(tmp_path, device="cuda", **{"epochs": 6, "hidden_size": 16} | changes)
    model = Transducer(settings).fit(plurals(80), data)
    copy = Transducer.load(tmp_path / "tiny.safetensors")
    assert model.networks[0].device.type == "cuda"
    assert model.score(*pairs) == pytest.approx(copy.score(*pairs), abs=1e-2)
    assert model.predict(*asked) == copy.predict(*asked)
    best = [[h.log_prob for [h] in m.nbest(*asked, n=1)] for m in (Ensemble([model, copy]), copy)]
    assert best[0] == pytest.approx(best[1], abs=1e-2)
    if settings.decoder != "soft":
        assert model.links(*pairs) == copy.links(*pairs)
        lattices = [m.lattice(*(column[0] for column in pairs)) for m in (model, copy)]
        assert np.allclose(lattices[0].posterior, lattices[1].posterior, atol=1e-2)
        assert decode_steps(model, data.sources[0], data.features[0])


def test_fine_tuning_on_cuda_raises_the_probability_of_the_new_rows(tmp_path):
    old, new = plurals(80), plurals(4, 2)
    new.targets[0].append("!")
    model = Transducer(tiny_settings(tmp_path, device="cuda")).fit(old)
    pairs = new.sources, new.targets, new.features
    assert model.fine_tune(new, replay=old).score(*pairs)[0] > model.score(*pairs)[0]
