"""The compiled loops that train a cohort of networks in step, and predict with it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qsift.archsel.trainer._functions import (
    FINISHED,
    GRADIENT,
    WEIGHT,
    AdamStep,
    cross_entropy,
    update,
)
from qsift.archsel.trainer._inputs import Inputs
from qsift.archsel.trainer._lanes import LANES, Singles, get, matrix_at, put, routine
from qsift.archsel.trainer._lookup import Lookup
from qsift.archsel.trainer._passes import (
    CHUNK,
    Chunk,
    Network,
    network_backward,
    network_forward,
    tile_backward,
    tile_forward,
)
from qsift.arrays import Floats, Indices
from qsift.compiled import kernel
from qsift.vectors import total


class Parameters(NamedTuple):
    """Every network's weights and Adam state. Networks still training fill the first slots."""

    first_units: int
    first: Singles  # (tiles, planes, inputs, LANES): slot s has the units from s * first_units
    later: Singles  # (slots, planes, vectors, LANES): the other layers, flat
    first_decay: Singles  # Shaped as one plane: alpha for a weight, 0 for a bias.
    later_decay: Singles


class Workspace(NamedTuple):
    """Memory for one chunk of rows and one group of networks."""

    group: int  # Networks that fill whole tiles.
    plain: Singles
    codes: NDArray[np.uint32]
    entries: Singles
    sums: Singles
    stack: Singles  # (the group's first-layer units, CHUNK)
    targets: Singles  # (classes, CHUNK)
    penalties: Singles  # (tiles, LANES)


class Settings(NamedTuple):
    """`Training`, as plain numbers."""

    batch_rows: int
    learning_rate: float
    beta_1: float
    beta_2: float
    epsilon: float
    max_epochs: int
    tolerance: float
    patience: int


class Progress(NamedTuple):
    """Where each network stands."""

    in_slot: Indices  # The network in each slot.
    loss_sums: Floats  # By slot, over the epoch so far.
    best_losses: Floats  # By network, as are the rest.
    stalled_epochs: Indices
    epochs: Indices


class Epochs(NamedTuple):
    """A block of epochs, one a row."""

    first: int
    orders: Indices  # The order of the examples.
    losses: Floats  # Each network's loss, to be filled in.


@kernel(_nrt=False)
def train(
    inputs: Inputs,
    labels: Indices,
    epochs: Epochs,
    seen: int,
    until: int,
    active: int,
    settings: Settings,
    parameters: Parameters,
    network: Network,
    work: Workspace,
    progress: Progress,
) -> tuple[int, int]:
    """Train the `active` networks on from `seen` rows, until they have seen `until` or stop.

    Returns the new `seen` and `active`.
    """
    rows, batch_rows = len(labels), settings.batch_rows
    while seen < until and active:
        epoch, start = seen // rows, seen % rows
        batch = start // batch_rows
        batch_end = min((batch + 1) * batch_rows, rows)
        end = min(start + CHUNK, batch_end)
        order = epochs.orders[epoch - epochs.first, start:end]
        _set_targets(labels, order, work.targets)
        chunk = _gather(inputs, order, work)
        for slot in range(0, active, work.group):
            slots = min(work.group, active - slot)
            _add_gradients(slot, slots, chunk, parameters, network, work, progress.loss_sums)
        if end == batch_end:
            steps = epoch * _ceil_divide(rows, batch_rows) + batch + 1
            step = _adam_step(settings, steps, end - batch * batch_rows)
            _update_all(active, parameters, step, work.penalties, progress.loss_sums)
        if end == rows:
            losses = epochs.losses[epoch - epochs.first]
            active = _end_epoch(active, rows, settings, parameters, progress, losses)
        seen += end - start
    return seen, active


@kernel(_nrt=False)
def predict(
    inputs: Inputs,
    order: Indices,
    parameters: Parameters,
    network: Network,
    work: Workspace,
    predictions: NDArray[np.int16],
) -> None:
    """Write each finished network's class for the rows in `order`."""
    units, logits = parameters.first_units, network.units[-len(work.targets) :]
    for start in range(0, len(order), CHUNK):
        rows = order[start : start + CHUNK]
        chunk = _gather(inputs, rows, work)
        for first in range(0, len(predictions), work.group):
            slots = min(work.group, len(predictions) - first)
            _stack_sums(parameters, FINISHED, first, slots, chunk, work.stack)
            for slot in range(first, first + slots):
                weights = parameters.later[slot, FINISHED]
                network_forward(work.stack[(slot - first) * units :], weights, network, len(rows))
                for column in range(len(rows)):
                    predictions[slot, rows[column]] = _likeliest(logits, column)


@routine
def _likeliest(logits: Singles, column: int) -> int:
    best = 0
    for label in range(1, len(logits)):
        if logits[label, column] > logits[best, column]:
            best = label
    return best


@routine
def _ceil_divide(count: int, size: int) -> int:
    return (count + size - 1) // size


@routine
def _gather(inputs: Inputs, order: Indices, work: Workspace) -> Chunk:
    plain, codes = inputs.plain, inputs.codes
    gathered = matrix_at(work.plain, 0, len(order), plain.shape[1])
    for row in range(len(order)):
        source, target = plain[order[row]], work.plain[row * plain.shape[1] :]
        for column in range(len(source)):
            target[column] = source[column]
        for table in range(codes.shape[1]):
            work.codes[table, row] = codes[order[row], table]
    return Chunk(gathered, Lookup(inputs.tables, work.codes, work.entries), work.sums)


@routine
def _set_targets(labels: Indices, order: Indices, targets: Singles) -> None:
    for label in range(len(targets)):
        for column in range(CHUNK):
            targets[label, column] = 0
    for column in range(len(order)):
        targets[labels[order[column]], column] = 1


@routine
def _stack_sums(
    parameters: Parameters, plane: int, first: int, slots: int, chunk: Chunk, stack: Singles
) -> None:
    """Fill `stack` with the first-layer sums of the group of networks from slot `first`."""
    units = parameters.first_units
    for unit in range(0, slots * units, LANES):
        tile_forward(parameters.first[(first * units + unit) // LANES, plane], chunk, stack[unit:])


@routine
def _add_gradients(
    first: int,
    slots: int,
    chunk: Chunk,
    parameters: Parameters,
    network: Network,
    work: Workspace,
    loss_sums: Floats,
) -> None:
    """Add the gradients and losses of one chunk, for the group of networks from slot `first`."""
    units, rows, classes = parameters.first_units, len(chunk.plain), len(work.targets)
    logits, errors = network.units[-classes:], network.errors[-classes:]
    _stack_sums(parameters, WEIGHT, first, slots, chunk, work.stack)
    for slot in range(first, first + slots):
        sums, later = work.stack[(slot - first) * units :], parameters.later[slot]
        weights = later[WEIGHT]
        network_forward(sums, weights, network, rows)
        loss_sums[slot] += cross_entropy(logits, work.targets, errors, rows)
        network_backward(weights, later[GRADIENT], network, sums, rows)
    for unit in range(0, slots * units, LANES):
        gradients = parameters.first[(first * units + unit) // LANES, GRADIENT]
        tile_backward(work.stack[unit:], chunk, gradients)


@routine
def _adam_step(settings: Settings, steps: int, batch_rows: int) -> AdamStep:
    beta_1, beta_2 = settings.beta_1, settings.beta_2
    rate = settings.learning_rate * math.sqrt(1 - beta_2**steps) / (1 - beta_1**steps)
    return AdamStep(rate, beta_1, beta_2, settings.epsilon, batch_rows)


@routine
def _update_all(
    active: int, parameters: Parameters, step: AdamStep, penalties: Singles, loss_sums: Floats
) -> None:
    """Update every active network, and add its L2 penalty to its loss."""
    units = parameters.first_units
    for tile in range(_ceil_divide(active * units, LANES)):
        put(penalties, tile, update(parameters.first[tile], parameters.first_decay, step))
    for slot in range(active):
        penalty = total(update(parameters.later[slot], parameters.later_decay, step))
        for unit in range(slot * units, (slot + 1) * units):
            penalty += penalties[unit // LANES, unit % LANES]
        loss_sums[slot] += penalty


@routine
def _end_epoch(
    active: int,
    rows: int,
    settings: Settings,
    parameters: Parameters,
    progress: Progress,
    losses: Floats,
) -> int:
    """Apply the stopping rule. A network that stops gives its slot to the last active one."""
    for slot in range(active - 1, -1, -1):
        network = progress.in_slot[slot]
        losses[network] = loss = progress.loss_sums[slot] / rows
        progress.loss_sums[slot] = 0
        best = progress.best_losses[network]
        stalled = progress.stalled_epochs[network] + 1 if loss > best - settings.tolerance else 0
        progress.best_losses[network] = min(best, loss)
        progress.stalled_epochs[network] = stalled
        progress.epochs[network] += 1
        out_of_epochs = progress.epochs[network] == settings.max_epochs
        if out_of_epochs or stalled > settings.patience or not math.isfinite(loss):
            active -= 1
            _copy(parameters, slot, WEIGHT, network, FINISHED)
            for plane in range(FINISHED):
                _copy(parameters, active, plane, slot, plane)
            progress.in_slot[slot] = progress.in_slot[active]
    return active


@routine
def _copy(parameters: Parameters, slot: int, plane: int, to_slot: int, to_plane: int) -> None:
    first, later, units = parameters.first, parameters.later, parameters.first_units
    for unit in range(units):
        source, target = slot * units + unit, to_slot * units + unit
        column = first[source // LANES, plane, :, source % LANES]
        to_column = first[target // LANES, to_plane, :, target % LANES]
        for row in range(len(column)):
            to_column[row] = column[row]
    for row in range(later.shape[2]):
        put(later[to_slot, to_plane], row, get(later[slot, plane], row))
