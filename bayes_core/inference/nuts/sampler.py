"""Runs four seeded chains in 64 bits, and tries a more careful run before it refuses their draws."""

from __future__ import annotations

import jax
import numpy as np
import numpyro
from msgspec import Struct
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
from numpyro.infer import MCMC, NUTS
from scipy.special import ndtri

from bayes_core.distributions.univariate import Floats
from bayes_core.errors import NoAnswerError
from bayes_core.inference.draws.checks import CheckedModel, log
from bayes_core.inference.draws.weights import WeightedDraws
from bayes_core.inference.nuts.steps import FEWEST_EFFECTIVE, HIGHEST_R_HAT, NutsRun
from bayes_core.inference.nuts.translation import log_prob_of
from bayes_core.inference.unconstrained.model import UnconstrainedModel
from bayes_core.messages import Message
from bayes_core.structs import replace

_CHAINS, _WARMUP, _DRAWS = 4, 1_000, 1_000
_BATCHES_IN_CHAIN = 5
# Past this, longer chains will not come to agree.
_HOPELESS_R_HAT = 1.3
_MOST_RUNS = 3
_MOST_DENSE = 50


class _Settings(Struct, frozen=True):
    is_centred: bool = False
    acceptance: float = 0.9
    draws: int = _DRAWS


def sample(checked: CheckedModel) -> tuple[WeightedDraws, NutsRun]:
    numpyro.enable_x64()
    settings, has_groups = _Settings(), bool(checked.model.groups)
    for run in range(1, _MOST_RUNS + 1):
        values, divergences = _chains(checked, settings)
        r_hats, effective = _diagnostics(values)
        names, worst, slowest = checked.model.names, int(r_hats.argmax()), int(effective.argmin())
        if divergences:
            fault = Message("draws.divergences", count=f"{divergences:,}")
        elif not r_hats[worst] <= HIGHEST_R_HAT:
            fault = Message("draws.r_hat", name=names[worst], value=f"{r_hats[worst]:.3f}")
        elif effective[slowest] < FEWEST_EFFECTIVE:
            count = f"{effective[slowest]:.0f}"
            fault = Message("draws.few_effective", name=names[slowest], effective=count, least=FEWEST_EFFECTIVE)
        else:
            break
        # Groups that each have much data mix slowly unless they are centred.
        centre = has_groups and not settings.is_centred and not divergences and effective[slowest] < 100
        if run == _MOST_RUNS or (r_hats[worst] > _HOPELESS_R_HAT and not centre):
            raise NoAnswerError(fault)
        log.info(Message("draws.retrying", reason=fault))
        if centre:
            settings = replace(settings, is_centred=True)
        elif divergences:
            settings = replace(settings, acceptance=1 - (1 - settings.acceptance) / 8)
        else:
            settings = replace(settings, draws=4 * settings.draws)
    flat, batches = values.reshape(-1, len(names)), _CHAINS * _BATCHES_IN_CHAIN
    r_hat, least = float(r_hats[worst]), round(effective[slowest])
    step = NutsRun(
        _WARMUP, batches, r_hat, least, divergences, names[slowest], values[..., slowest], settings.is_centred
    )
    return WeightedDraws(flat, np.full(len(flat), 1 / len(flat)), batches), step


def _chains(checked: CheckedModel, settings: _Settings) -> tuple[Floats, int]:
    """The unknowns' values by chain and draw, and the number of divergent transitions."""
    model = checked.centred if settings.is_centred else checked.model
    size, log_prob = len(model.names), log_prob_of(model)
    log.info(Message("draws.nuts_starting", count=size, chains=_CHAINS, draws=f"{settings.draws:,}"))
    # The mode of a hierarchy says little of where its mass lies.
    mode = checked.mode if checked.mode and checked.mode.settled and not checked.model.groups else None
    kernel = NUTS(
        potential_fn=lambda positions: -log_prob(positions),
        target_accept_prob=settings.acceptance,
        dense_mass=size <= _MOST_DENSE and not checked.model.groups,
        inverse_mass_matrix=None if mode is None else jax.numpy.asarray(mode.frame @ mode.frame.T),
    )

    # As one function, a chain is compiled once for all four.
    @jax.jit
    def run(key: jax.Array, start: Floats) -> tuple[jax.Array, jax.Array]:
        chain = MCMC(kernel, num_warmup=_WARMUP, num_samples=settings.draws, progress_bar=False)
        chain.run(key, init_params=start, extra_fields=("diverging",))
        return chain.get_samples(), chain.get_extra_fields()["diverging"].sum()

    offsets = np.random.default_rng(0).uniform(-2, 2, (100, size))
    starts = _usable(model, offsets if mode is None else mode.centre + offsets @ mode.frame.T)
    positions, divergences = [], 0
    for chain, start in enumerate(starts):
        drawn, diverged = run(jax.random.PRNGKey(chain), start)
        positions.append(np.asarray(drawn))
        divergences += int(diverged)
        log.info(Message("draws.chain_done", chain=chain + 1, chains=_CHAINS))
    return model.centred(model.values(np.array(positions))), divergences


def _usable(model: UnconstrainedModel, positions: Floats) -> Floats:
    found: Floats = positions[np.isfinite(model.density().log_prob(positions))][:_CHAINS]
    if len(found) < _CHAINS:
        raise NoAnswerError("draws.no_start")
    return found


@np.errstate(all="ignore")
def _diagnostics(values: Floats) -> tuple[Floats, Floats]:
    """Each unknown's split R-hat and effective size, on ranks, so that both hold for heavy tails too."""
    bulk, folded = _normal_scores(values), _normal_scores(np.abs(values - np.median(values, axis=(0, 1))))
    r_hats = np.maximum(split_gelman_rubin(bulk), split_gelman_rubin(folded))
    return np.nan_to_num(r_hats, nan=np.inf), np.nan_to_num(effective_sample_size(bulk))


def _normal_scores(values: Floats) -> Floats:
    ranks = values.reshape(-1, values.shape[-1]).argsort(axis=0, kind="stable").argsort(axis=0)
    return np.asarray(ndtri((ranks + 0.5) / len(ranks)).reshape(values.shape))
