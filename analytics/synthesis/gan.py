"""A conditional tabular GAN, after Xu and others (2019), in JAX.

Each row is made on the condition that one column has some mode, and rare modes are asked for more often than they
occur. The critic is Wasserstein's, with a gradient penalty, and learns faster than the generator.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from analytics.neural.layers import Weights, forward, initial, read_layers

NOISE, BATCH, STRIDE = 48, 128, 50
GENERATOR_RATE, CRITIC_RATE = 1e-3, 3e-3
TEMPERATURE = 0.6
KNOTS = (-1.8, -0.9, 0, 0.9, 1.8)
_GENERATOR = read_layers((160, "silu", 160, "silu"))
_CRITIC = read_layers((128, "leaky_relu", 128, "leaky_relu"))
_ADAM = optax.scale_by_adam(0, 0.9)


def _generate(
    weights: Weights, layout: Any, noise: Any, gumbel: Any, condition: Any
) -> tuple[Any, Any]:
    """The rows, with one-hot modes that pass on the gradient of soft ones; and each mode's log chance."""
    owner, is_open = layout
    outputs = forward(jnp, _GENERATOR, weights, jnp.hstack([noise, condition]))
    logits, scores = outputs[:, : len(owner)].clip(-20, 20), outputs[:, len(owner) :]
    column = owner.argmax(axis=1)
    noisy = logits + gumbel
    noisy -= jax.lax.stop_gradient(
        jax.ops.segment_max(noisy.T, column, owner.shape[1], indices_are_sorted=True).T[:, column]
    )
    soft = jnp.exp(noisy / TEMPERATURE)
    soft /= soft @ owner @ owner.T
    modes = (noisy == 0) + soft - jax.lax.stop_gradient(soft)
    return jnp.hstack([modes, scores * (modes @ is_open)]), logits - jnp.log(
        jnp.exp(logits) @ owner
    ) @ owner.T


def _seen(rows: Any, modes: int) -> Any:
    """Soft steps along each score let the critic see thresholds."""
    return jnp.hstack([rows, *(0.5 * jnp.tanh(3 * (rows[:, modes:] - knot)) for knot in KNOTS)])


def _judge(weights: Weights, rows: Any) -> Any:
    return forward(jnp, _CRITIC, weights, rows)[:, 0]


def _moved(weights: Weights, slopes: Weights, moments: Any, rate: Any) -> tuple[Weights, Any]:
    moves, moments = _ADAM.update(slopes, moments)
    return optax.tree.add_scale(weights, -rate, moves), moments


@jax.jit
def _advance(state: Any, layout: Any, batches: Any) -> Any:
    def step(state: Any, batch: Any) -> Any:
        (maker, making), (critic, judging), average = state
        real, condition, noise, gumbel, blend, pace = batch
        (made, chances), backwards = jax.vjp(
            lambda own: _generate(own, layout, noise, gumbel, condition), maker
        )
        real, fake = (_seen(each, condition.shape[1]) for each in (real, made))

        def critic_loss(own: Weights) -> Any:
            slope = jax.grad(lambda rows: _judge(own, rows).sum())(
                (blend * real + (1 - blend) * fake)[::2]
            )
            excess = jnp.maximum(jnp.sqrt((slope**2).sum(axis=1) + 1e-9) - 1, 0)
            return _judge(own, fake).mean() - _judge(own, real).mean() + (excess**2).mean()

        critic, judging = _moved(critic, jax.grad(critic_loss)(critic), judging, CRITIC_RATE * pace)

        def maker_loss(rows: Any, chances: Any) -> Any:
            rows = _seen(rows, condition.shape[1])
            disobeyed = -(chances * condition).sum(axis=1).mean()
            return -_judge(critic, rows).mean() + disobeyed

        (slopes,) = backwards(jax.grad(maker_loss, (0, 1))(made, chances))
        maker, making = _moved(maker, slopes, making, GENERATOR_RATE * pace)
        return (
            (maker, making),
            (critic, judging),
            optax.incremental_update(maker, average, 0.01),
        ), None

    return jax.lax.scan(step, state, batches)[0]


class Gan:
    """Learns the modes and scores of `Columns`. `open_modes` are those that have a score, by column; else -1."""

    def __init__(
        self,
        modes: np.ndarray,
        scores: np.ndarray,
        open_modes: np.ndarray,
        random: np.random.Generator,
    ) -> None:
        self._random, self._scored = random, open_modes >= 0
        width = modes.max() + 1
        codes, inverse, self._counts = np.unique(
            modes + width * np.arange(modes.shape[1]), return_inverse=True, return_counts=True
        )
        self._column, self._mode = np.divmod(codes, width)
        self._places, self._scores = (
            inverse.reshape(modes.shape),
            scores[:, self._scored].astype(np.float32),
        )
        owner = np.eye(modes.shape[1], dtype=np.float32)[self._column]
        self._layout = (
            owner,
            (owner * (self._mode == open_modes[self._column])[:, None])[:, self._scored],
        )
        size = len(codes) + self._scores.shape[1]
        self._maker = initial(_GENERATOR, NOISE + len(codes), size, random)
        self._maker["bias"][0, : len(codes)] = np.log(self._counts / len(modes))
        self._maker["direct"][NOISE:, : len(codes)] = 8 * np.eye(len(codes))
        self._critic = initial(_CRITIC, size + len(KNOTS) * self._scores.shape[1], 1, random)

    def _draws(self, weights: np.ndarray, *shape: int) -> tuple[np.ndarray, ...]:
        """Any column, and one of its modes by their weights; then the noise."""
        chances = weights / np.bincount(self._column, weights)[self._column]
        asked = self._random.choice(len(chances), shape, p=chances / chances.sum())
        uniform = self._random.random((*shape, len(chances)), np.float32)
        noise = self._random.standard_normal((*shape, NOISE), np.float32)
        return (
            asked,
            np.eye(len(chances), dtype=np.float32)[asked],
            noise,
            -np.log(1e-9 - np.log(uniform + 1e-20)),
        )

    def train(self, steps: int | None, progress: Callable[[int, int], None]) -> None:
        """By default, more modes get more steps."""
        steps = steps or int(np.clip(40 * len(self._mode), 6000, 14_000))
        state: Any = (
            (self._maker, _ADAM.init(self._maker)),
            (self._critic, _ADAM.init(self._critic)),
            self._maker,
        )
        having = np.argsort(self._places.ravel(), kind="stable") // len(self._scored)
        firsts = np.cumsum(self._counts) - self._counts
        for done in range(0, steps, STRIDE):
            asked, condition, *noise = self._draws(np.sqrt(self._counts), STRIDE, BATCH)
            rows = having[firsts[asked] + self._random.integers(self._counts[asked])]
            modes = np.zeros_like(condition)
            np.put_along_axis(modes, self._places[rows], 1, axis=-1)
            blend = self._random.random((STRIDE, BATCH, 1), np.float32)
            paces = np.full(STRIDE, min(1, 2.05 - 2 * done / steps), np.float32)
            batches = (
                np.concatenate([modes, self._scores[rows]], axis=-1),
                condition,
                *noise,
                blend,
                paces,
            )
            # The next batches are drawn while these are learnt.
            state = _advance(jax.block_until_ready(state), self._layout, batches)
            progress(done, steps)
        self._maker = state[2]

    def sample(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        _, condition, noise, gumbel = self._draws(self._counts, count)
        rows = np.asarray(
            jax.jit(_generate)(self._maker, self._layout, noise, gumbel, condition)[0]
        )
        columns = (np.flatnonzero(self._column == each) for each in range(len(self._scored)))
        modes = np.column_stack([self._mode[own[rows[:, own].argmax(axis=1)]] for own in columns])
        scores = np.zeros(modes.shape)
        scores[:, self._scored] = rows[:, len(self._mode) :]
        return modes, scores
