"""The compiled part of training: some steps of Adam, for every member of an ensemble at once."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from analytics.neural.layers import Layer, Weights, forward

AVERAGING = 0.06
"""Each step's share in the running average of the weights, which is what is judged and kept."""
_ADAM = optax.scale_by_adam(b2=0.99)
_first_moments = jax.jit(jax.vmap(_ADAM.init))


@lru_cache(16)
def rates(schedule: str, rate: float, steps: int) -> np.ndarray:
    """The learning rate at each step."""
    course = {
        "cosine": optax.cosine_decay_schedule(rate, steps, 0.01),
        "exponential": optax.exponential_decay(rate, steps, 0.01),
        "linear": optax.linear_schedule(rate, 0.01 * rate, steps),
        "constant": optax.constant_schedule(rate),
    }[schedule]
    return np.broadcast_to(np.asarray(jax.jit(course)(np.arange(steps)), np.float32), steps)


def start(weights: Weights) -> Any:
    """The weights, their running average, and Adam's moments."""
    return weights, weights, _first_moments(weights)


def dropping(key: Any) -> Callable[..., Any]:
    return lambda x, share, place: (
        x * jax.random.bernoulli(jax.random.fold_in(key, place), 1 - share, x.shape) / (1 - share)
    )


@partial(jax.jit, static_argnums=(0, 1))
def advance(
    layers: Sequence[Layer], loss: Callable[..., Any], state: Any, batches: Any, restraints: Any
) -> Any:
    """`batches` are the inputs, targets, rates and seeds, by member and step. Returns the state and mean losses."""
    l1, l2, clip = restraints

    def penalised(weights: Weights, inputs: Any, targets: Any, seed: Any) -> Any:
        outputs = forward(jnp, layers, dict(weights), inputs, dropping(jax.random.key(seed)))
        sizes = (
            l1 * jnp.abs(each) + l2 * each**2
            for name, each in weights.items()
            if name.startswith("d")
        )
        fit = loss(jnp, outputs, targets).mean()
        return fit + sum(each.sum() for each in sizes), fit

    def step(state: Any, batch: Any) -> Any:
        (weights, average, moments), (inputs, targets, rate, seed) = state, batch
        slopes, fit = jax.grad(penalised, has_aux=True)(weights, inputs, targets, seed)
        slopes, _ = optax.clip_by_global_norm(clip).update(slopes, optax.EmptyState())
        moves, moments = _ADAM.update(slopes, moments)
        weights = optax.tree.add_scale(weights, -rate, moves)
        return (weights, optax.incremental_update(weights, average, AVERAGING), moments), fit

    return jax.vmap(partial(jax.lax.scan, step))(state, batches)
