import pytest
import torch
from torch.nn.functional import multi_head_attention_forward
from torch.testing import assert_close

from hardattn import MultiheadAttention


def by_torch(module, query, key, value, mask, average):
    projections = [module.q_linear.weight, module.k_linear.weight, module.v_linear.weight]
    return multi_head_attention_forward(
        *(query, key, value, module.embed_dim, module.num_heads, torch.cat(projections)),
        in_proj_bias=None,
        bias_k=None,
        bias_v=None,
        add_zero_attn=False,
        dropout_p=module.dropout.p,
        out_proj_weight=module.out_linear.weight,
        out_proj_bias=module.out_linear.bias,
        key_padding_mask=mask,
        average_attn_weights=average,
    )


@pytest.mark.parametrize("dropout", [0.0, 0.4])
@pytest.mark.parametrize("average", [True, False])
@pytest.mark.parametrize("masked", [True, False])
@pytest.mark.parametrize(
    ("target", "source", "batch", "embed", "heads"),
    [(1, 1, 1, 1, 1), (3, 5, 2, 12, 3), (4, 4, 4, 8, 4), (7, 2, 3, 6, 6), (2, 6, 5, 10, 1)],
)
def test_outputs_weights_and_gradients_equal_torchs(
    target, source, batch, embed, heads, masked, average, dropout
):
    torch.manual_seed(0)
    module = MultiheadAttention(embed, heads, dropout).double()
    inputs = [
        torch.randn(n, batch, embed).double().requires_grad_() for n in (target, source, source)
    ]
    mask = torch.arange(source) > torch.arange(batch)[:, None] if masked else None

    def results(attend):
        torch.manual_seed(1)
        output, weights = attend()
        loss = output.sin().sum() + weights.square().sum()
        return output, weights, torch.autograd.grad(loss, [*inputs, *module.parameters()])

    ours = results(lambda: module(*inputs, mask, average_attn_weights=average))
    assert_close(ours, results(lambda: by_torch(module, *inputs, mask, average)))
    assert ours[1].shape == ((batch, target, source) if average else (batch, heads, target, source))


def test_only_the_output_projection_has_a_bias_and_dropout_is_for_training():
    module, x = MultiheadAttention(4, 2, dropout=0.5).eval(), torch.randn(3, 2, 4)
    assert [name for name in module.state_dict() if "bias" in name] == ["out_linear.bias"]
    assert_close(module(x, x, x)[1].sum(dim=-1), torch.ones(2, 3))


def test_shapes_that_do_not_fit_are_refused():
    module, x = MultiheadAttention(4, 2), torch.zeros(3, 2, 4)
    for call, message in [
        (lambda: MultiheadAttention(10, 4), "divisible by num_heads"),
        (lambda: MultiheadAttention(4, 0), "at least 1"),
        (lambda: module(x, x, x[:2]), "same shape"),
        (lambda: module(x[:, :1], x, x), "same batch"),
        (lambda: module(x, x, x, torch.zeros(3, 2, dtype=torch.bool)), r"\(batch, source\)"),
        (lambda: module(x, x, x, torch.ones(2, 3, dtype=torch.bool)), "hides every key"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
