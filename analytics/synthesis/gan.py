"""A conditional tabular GAN, after Xu and others (2019), in JAX.

Each row is made on the condition that one column has some mode, and rare modes are asked for more
often than they occur. The critic is Wasserstein's, with a gradient penalty, and learns faster than
the generator.

To the nets, a row is a one-hot slot for each mode of each column, and then the scores.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.lax import stop_gradient

from analytics.neural.layers import Array, Weights, forward, initial, read_layers
from analytics.progress import Progress

NOISE = 48
BATCH = 128
STRIDE = 50
"""Steps in one compiled call."""
GENERATOR_RATE = 1e-3
CRITIC_RATE = 3e-3
AVERAGING = 0.01
"""Each step's share in the running average of the generator's weights, which is what is kept."""
TEMPERATURE = 0.6
"""Of the Gumbel softmax."""
KNOTS = (-1.8, -0.9, 0, 0.9, 1.8)
_GENERATOR = read_layers((160, "silu", 160, "silu"))
_CRITIC = read_layers((128, "leaky_relu", 128, "leaky_relu"))
_ADAM = optax.scale_by_adam(0, 0.9)


class _Slots(NamedTuple):
    """By slot and column, 1 where it is that column's; by slot and score, 1 where it has that."""

    in_column: Array
    has_score: Array


class _Seeds(NamedTuple):
    """What the generator makes rows from: a one-hot slot, normal noise, and Gumbel's by slot."""

    condition: Array
    noise: Array
    gumbel: Array


class _GanBatch(NamedTuple):
    """`real` rows that meet the conditions, their `blend` with made ones, and the rates' share."""

    real: Array
    seeds: _Seeds
    blend: Array
    rate_share: Array


class _NetState(NamedTuple):
    """A net's weights, and Adam's moments."""

    weights: Weights
    moments: object

    def stepped(self, gradient: Weights, rate: Array) -> "_NetState":
        """After one step of Adam."""
        moves, moments = _ADAM.update(gradient, self.moments)
        return _NetState(optax.tree.add_scale(self.weights, -rate, moves), moments)


class _GanState(NamedTuple):
    generator: _NetState
    critic: _NetState
    average: Weights


def _gumbel_softmax(logits: Array, gumbel: Array, in_column: Array) -> Array:
    """One-hot draws within each column, which pass on the gradient of soft ones."""
    column = in_column.argmax(axis=1)
    noisy = logits + gumbel
    largest = jax.ops.segment_max(noisy.T, column, in_column.shape[1], indices_are_sorted=True)
    noisy -= stop_gradient(largest.T[:, column])
    soft = jnp.exp(noisy / TEMPERATURE)
    soft /= soft @ in_column @ in_column.T
    hard = noisy == 0
    return hard + soft - stop_gradient(soft)


def _generate(weights: Weights, slots: _Slots, seeds: _Seeds) -> tuple[Array, Array]:
    """The rows; and by row and slot, the log of its chance."""
    in_column, has_score = slots
    inputs = jnp.hstack([seeds.noise, seeds.condition])
    outputs = forward(jnp, _GENERATOR, weights, inputs)
    slot_count = len(in_column)
    logits = outputs[:, :slot_count].clip(-20, 20)
    scores = outputs[:, slot_count:]
    modes = _gumbel_softmax(logits, seeds.gumbel, in_column)
    is_scored = modes @ has_score
    rows = jnp.hstack([modes, scores * is_scored])
    column_totals = jnp.exp(logits) @ in_column
    log_chances = logits - jnp.log(column_totals) @ in_column.T
    return rows, log_chances


def _critic_inputs(rows: Array, slot_count: int) -> Array:
    """Soft steps along each score let the critic see thresholds."""
    steps = []
    for knot in KNOTS:
        beyond = rows[:, slot_count:] - knot
        steps.append(0.5 * jnp.tanh(3 * beyond))
    return jnp.hstack([rows, *steps])


def _realness(critic: Weights, inputs: Array) -> Array:
    return forward(jnp, _CRITIC, critic, inputs)[:, 0]


def _gradient_penalty(critic: Weights, inputs: Array) -> Array:
    """One-sided: for being steeper than 1 at those `inputs`."""

    def total_realness(rows: Array) -> Array:
        return _realness(critic, rows).sum()

    gradient = jax.grad(total_realness)(inputs)
    squared_norms = jnp.sum(gradient**2, axis=1)
    steepness = jnp.sqrt(squared_norms + 1e-9)
    excess = jnp.maximum(steepness - 1, 0)
    return jnp.mean(excess**2)


def _critic_loss(critic: Weights, real: Array, fake: Array, blend: Array) -> Array:
    """Wasserstein's. The penalty is taken at every second row, to save time."""
    between = blend * real + (1 - blend) * fake
    penalty = _gradient_penalty(critic, between[::2])
    of_fake = _realness(critic, fake).mean()
    of_real = _realness(critic, real).mean()
    return of_fake - of_real + penalty


def _generator_loss(rows: Array, log_chances: Array, critic: Weights, condition: Array) -> Array:
    """Its rows should pass for real, and meet their conditions."""
    inputs = _critic_inputs(rows, condition.shape[1])
    cross_entropy = -jnp.sum(log_chances * condition, axis=1).mean()
    return -_realness(critic, inputs).mean() + cross_entropy


def _critic_step(critic: _NetState, made: Array, batch: _GanBatch) -> _NetState:
    slot_count = batch.seeds.condition.shape[1]
    real = _critic_inputs(batch.real, slot_count)
    fake = _critic_inputs(made, slot_count)
    gradient = jax.grad(_critic_loss)(critic.weights, real, fake, batch.blend)
    return critic.stepped(gradient, CRITIC_RATE * batch.rate_share)


def _step(slots: _Slots, state: _GanState, batch: _GanBatch) -> tuple[_GanState, None]:
    """The critic moves, and then the generator. Both learn from the same made rows."""
    generator, critic, average = state
    seeds = batch.seeds
    generate = partial(_generate, slots=slots, seeds=seeds)
    outputs, backpropagate = jax.vjp(generate, generator.weights)
    made, log_chances = outputs
    critic = _critic_step(critic, made, batch)
    differentiate = jax.grad(_generator_loss, argnums=(0, 1))
    on_outputs = differentiate(made, log_chances, critic.weights, seeds.condition)
    (gradient,) = backpropagate(on_outputs)
    rate = GENERATOR_RATE * batch.rate_share
    generator = generator.stepped(gradient, rate)
    average = optax.incremental_update(generator.weights, average, AVERAGING)
    return _GanState(generator, critic, average), None


@jax.jit
def _advance(state: _GanState, slots: _Slots, batches: _GanBatch) -> _GanState:
    """Each array of the `batches` is by step first."""
    state, _ = jax.lax.scan(partial(_step, slots), state, batches)
    return state


class Gan:
    """Learns the modes and scores of a `TableCoder`, and makes more.

    Args:
        modes: By row and column.
        scores: By row and column.
        scored_modes: By column, the mode that comes with a score, or -1.
        random: For all its draws.
    """

    def __init__(
        self,
        modes: np.ndarray,
        scores: np.ndarray,
        scored_modes: np.ndarray,
        random: np.random.Generator,
    ) -> None:
        self._random = random
        self._is_scored = scored_modes >= 0
        self._scores = scores[:, self._is_scored].astype(np.float32)
        self._number_slots(modes)
        in_column = np.eye(len(scored_modes), dtype=np.float32)[self._column_of_slot]
        is_scored_slot = self._mode_of_slot == scored_modes[self._column_of_slot]
        has_score = in_column * is_scored_slot[:, None]
        self._slots = _Slots(in_column, has_score[:, self._is_scored])
        self._start_nets()

    def _number_slots(self, modes: np.ndarray) -> None:
        """Each mode that occurs gets one, in order of column."""
        width = modes.max() + 1
        codes = modes + width * np.arange(modes.shape[1])
        used, slots, self._counts = np.unique(codes, return_inverse=True, return_counts=True)
        self._column_of_slot, self._mode_of_slot = np.divmod(used, width)
        self._slots_of_row = slots.reshape(modes.shape)

    def _start_nets(self) -> None:
        """The generator starts with each mode at its real frequency, and meeting its condition."""
        slot_count = len(self._counts)
        row_count, score_count = self._scores.shape
        row_width = slot_count + score_count
        generator = initial(_GENERATOR, NOISE + slot_count, row_width, self._random)
        generator["bias"][0, :slot_count] = np.log(self._counts / row_count)
        generator["direct"][NOISE:, :slot_count] = 8 * np.eye(slot_count)
        self._generator = generator
        self._critic = initial(_CRITIC, row_width + len(KNOTS) * score_count, 1, self._random)

    def _seeds(self, weights: np.ndarray, *shape: int) -> tuple[np.ndarray, _Seeds]:
        """And the slots that they ask for: of any column, and within it by the slots' `weights`."""
        column = self._column_of_slot
        count = len(column)
        within_column = weights / np.bincount(column, weights)[column]
        asked = self._random.choice(count, shape, p=within_column / within_column.sum())
        uniform = self._random.random((*shape, count), np.float32)
        seeds = _Seeds(
            condition=np.eye(count, dtype=np.float32)[asked],
            noise=self._random.standard_normal((*shape, NOISE), np.float32),
            gumbel=-np.log(1e-9 - np.log(uniform + 1e-20)),
        )
        return asked, seeds

    def _batches(self, rows_by_slot: np.ndarray, rate_share: float) -> _GanBatch:
        """For one stride. `rows_by_slot` lists the real rows of each slot in turn."""
        asked, seeds = self._seeds(np.sqrt(self._counts), STRIDE, BATCH)
        firsts = np.cumsum(self._counts) - self._counts
        offsets = self._random.integers(self._counts[asked])
        rows = rows_by_slot[firsts[asked] + offsets]
        one_hot = np.zeros_like(seeds.condition)
        np.put_along_axis(one_hot, self._slots_of_row[rows], 1, axis=-1)
        return _GanBatch(
            real=np.concatenate([one_hot, self._scores[rows]], axis=-1),
            seeds=seeds,
            blend=self._random.random((STRIDE, BATCH, 1), np.float32),
            rate_share=np.full(STRIDE, rate_share, np.float32),
        )

    def train(self, steps: int | None, progress: Progress) -> None:
        """By default, more modes get more `steps`. The rates fall over the second half."""
        steps = steps or int(np.clip(40 * len(self._counts), 6000, 14_000))
        state = _GanState(
            generator=_NetState(self._generator, _ADAM.init(self._generator)),
            critic=_NetState(self._critic, _ADAM.init(self._critic)),
            average=self._generator,
        )
        cells_by_slot = np.argsort(self._slots_of_row.ravel(), kind="stable")
        rows_by_slot = cells_by_slot // len(self._is_scored)
        for done in range(0, steps, STRIDE):
            batches = self._batches(rows_by_slot, min(1, 2.05 - 2 * done / steps))
            # The next batches are drawn while these are learnt.
            state = _advance(jax.block_until_ready(state), self._slots, batches)
            progress(done, steps)
        self._generator = state.average

    def sample(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """So many rows of modes and scores, with conditions at their real frequencies."""
        _, seeds = self._seeds(self._counts, count)
        rows, _ = jax.jit(_generate)(self._generator, self._slots, seeds)
        slot_count = len(self._counts)
        one_hot, own_scores = np.hsplit(np.asarray(rows), [slot_count])
        modes = self._modes(one_hot)
        scores = np.zeros(modes.shape)
        scores[:, self._is_scored] = own_scores
        return modes, scores

    def _modes(self, one_hot: np.ndarray) -> np.ndarray:
        """By row and column, from an array by row and slot."""
        modes = []
        for column in range(len(self._is_scored)):
            is_own = self._column_of_slot == column
            own_modes = self._mode_of_slot[is_own]
            chosen = one_hot[:, is_own].argmax(axis=1)
            modes.append(own_modes[chosen])
        return np.column_stack(modes)
