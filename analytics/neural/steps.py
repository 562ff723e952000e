"""The compiled part of training: some steps of Adam, for every member of an ensemble at once."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from analytics.neural.layers import Array, Layer, Weights, forward, is_penalised
from analytics.neural.losses import Loss

AVERAGING = 0.06
"""Each step's share in the running average of the weights."""
_ADAM = optax.scale_by_adam(b2=0.99)
_first_moments = jax.jit(jax.vmap(_ADAM.init))


class AdamState(NamedTuple):
    """The `weights`, their running `average`, which is what is kept, and Adam's `moments`."""

    weights: Weights
    average: Weights
    moments: object


class Minibatch(NamedTuple):
    """What a step takes. For `advance`, each array is by member and step first."""

    inputs: Array
    targets: Array
    rate: Array
    dropout_seed: Array


@lru_cache(16)
def rates(schedule: str, rate: float, steps: int) -> np.ndarray:
    """The learning rate at each step. All but `constant` fall to a hundredth."""
    schedules = {
        "cosine": optax.cosine_decay_schedule(rate, steps, 0.01),
        "exponential": optax.exponential_decay(rate, steps, 0.01),
        "linear": optax.linear_schedule(rate, 0.01 * rate, steps),
        "constant": optax.constant_schedule(rate),
    }
    by_step = jax.jit(schedules[schedule])(np.arange(steps))
    return np.broadcast_to(np.asarray(by_step, np.float32), steps)


def start(weights: Weights) -> AdamState:
    """From the first `weights` of all members."""
    return AdamState(weights, weights, _first_moments(weights))


def _dropout(key: Array, x: Array, share: float, place: int) -> Array:
    layer_key = jax.random.fold_in(key, place)
    is_kept = jax.random.bernoulli(layer_key, 1 - share, x.shape)
    return x * is_kept / (1 - share)


def _penalty(weights: Weights, l1: Array, l2: Array) -> Array:
    """The elastic net's."""
    total = 0
    for name, each in weights.items():
        if is_penalised(name):
            total += jnp.sum(l1 * jnp.abs(each) + l2 * each**2)
    return total


def _penalised_loss(
    weights: Weights, layers: Sequence[Layer], loss: Loss, restraints: Array, batch: Minibatch
) -> tuple[Array, Array]:
    """The mean loss on a `batch`: with the penalty, and without."""
    l1, l2, _ = restraints
    key = jax.random.key(batch.dropout_seed)
    dropout = partial(_dropout, key)
    # A copy, since batch normalisation adds its moments.
    outputs = forward(jnp, layers, dict(weights), batch.inputs, dropout)
    mean_loss = loss(jnp, outputs, batch.targets).mean()
    return mean_loss + _penalty(weights, l1, l2), mean_loss


def _step(
    layers: Sequence[Layer], loss: Loss, restraints: Array, state: AdamState, batch: Minibatch
) -> tuple[AdamState, Array]:
    """One member's next state, and its mean loss on the `batch`."""
    weights, average, moments = state
    _, _, largest_norm = restraints
    differentiate = jax.grad(_penalised_loss, has_aux=True)
    gradient, mean_loss = differentiate(weights, layers, loss, restraints, batch)
    clipping = optax.clip_by_global_norm(largest_norm)
    gradient, _ = clipping.update(gradient, optax.EmptyState())
    moves, moments = _ADAM.update(gradient, moments)
    weights = optax.tree.add_scale(weights, -batch.rate, moves)
    average = optax.incremental_update(weights, average, AVERAGING)
    return AdamState(weights, average, moments), mean_loss


@partial(jax.jit, static_argnums=(0, 1))
def advance(
    layers: Sequence[Layer], loss: Loss, state: AdamState, batches: Minibatch, restraints: Array
) -> tuple[AdamState, Array]:
    """The state after all the `batches`, and the mean losses by member and step.

    The `restraints` are l1 and l2 for one row, and the gradient's largest norm.
    """
    step = partial(_step, layers, loss, restraints)
    one_member = partial(jax.lax.scan, step)
    state, mean_losses = jax.vmap(one_member)(state, batches)
    return state, mean_losses
