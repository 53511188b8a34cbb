"""Sizes and schedules: the paper's architectures, and smaller ones for a laptop."""

from explainers.methods.settings import Search
from explainers.models.settings import Autoencoding, ModelSettings, Sampling


class Preset(ModelSettings):
    clue: Search


SEARCH = {
    "table": Search(
        lambda_x=1,
        learning_rate=0.4,
        steps=8,
        batch=4096,
        noise=0.7,
        as_shown=True,
        samples=8,
        decay=0.7,
        attempts=5,
        donors=256,
        undo=30,
    ),
    "picture": Search(
        lambda_x=40,
        lambda_y=1,
        keep="label",
        learning_rate=0.2,
        steps=25,
        batch=512,
        noise=0.3,
        as_shown=True,
        samples=6,
        decay=0.9,
        attempts=3,
        undo=1,
    ),
}
# Undoing a region of a drawing splices two drawings, which leaves stubs and specks.
SEARCH["ink"] = SEARCH["picture"].model_copy(update={"undo": 0, "goal": 0.5, "typical": 0.7})


PRESETS = {
    "quick": {
        "table": Preset(
            clue=SEARCH["table"],
            bnn=Sampling(width=64, chains=4, samples=100, burn_in=1500, thin=160, batch=256),
            vae=Autoencoding(
                latent=8, width=96, depth=2, noise=0.25, steps=3000, batch=256, learning_rate=6e-3
            ),
        ),
        "picture": Preset(
            clue=SEARCH["picture"],
            bnn=Sampling(
                width=128, chains=4, samples=60, burn_in=1000, thin=100, batch=256, shift=1
            ),
            vae=Autoencoding(latent=20, width=32, depth=0, steps=6000),
        ),
    },
    "paper": {
        "table": Preset(
            clue=SEARCH["table"],
            bnn=Sampling(
                width=200, batch_norm=True, chains=1, samples=100, burn_in=2500, thin=200, batch=512
            ),
            vae=Autoencoding(
                latent=8, width=300, depth=3, batch_norm=True, steps=10_000, learning_rate=1e-3
            ),
        ),
        "picture": Preset(
            clue=SEARCH["picture"],
            bnn=Sampling(
                width=1200,
                batch_norm=True,
                chains=1,
                samples=100,
                burn_in=2500,
                thin=200,
                batch=512,
            ),
            vae=Autoencoding(latent=20, width=64, depth=6, steps=20_000, learning_rate=1e-3),
        ),
    },
}
PRESETS["quick"]["ink"] = Preset(
    clue=SEARCH["ink"],
    bnn=PRESETS["quick"]["picture"].bnn,
    vae=Autoencoding(latent=20, width=320, depth=2, by_class=True, beta=3, contrast=2, steps=5000),
)
PRESETS["paper"]["ink"] = PRESETS["paper"]["picture"].model_copy(update={"clue": SEARCH["ink"]})


SMALL_TABLE = 5_000  # training rows


def for_a_small_table(plan: Sampling, rows: int, regression: bool) -> Sampling:
    """With few rows the usual chains run away, to predictions that are 100 deviations wide."""
    if not regression:
        return plan.model_copy(update={"by_fan_in": True})
    step_size = round(plan.step_size * (rows / SMALL_TABLE) ** 0.3, 4)
    return plan.model_copy(update={"by_fan_in": True, "step_size": step_size, "target_noise": 0.05})
