"""Conditional adversarial training (thesis 3.2.3.3 and 3.2.3.4)."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, softplus

from emolife.models.batches import Inputs
from emolife.models.course import Attempt, Course, Phase, Rival
from emolife.models.recipe import Recipe, Setup
from emolife.models.seeding import seed_for
from emolife.models.targets import Target, key_of, label_columns, output_keys
from emolife.models.thesis.compound import Appender, Compound, expectations, fused


class Critic(nn.Module):
    """NN2: how real do these values look, given the features?"""

    def __init__(self, recipe: Recipe, setup: Setup) -> None:
        super().__init__()
        self.appender = Appender()
        self.network = recipe.model(setup._replace(seed=seed_for(setup.seed, "critic")))

    def grow(self, widths: Mapping[str, int], columns: list[str]) -> None:
        name = key_of(*widths)
        wider = self.appender.grow(name, sum(widths.values()), columns)
        self.network.grow({name: wider}, [Target("real")])

    def forward(self, x: Inputs, values: Tensor, labelled: Tensor) -> Tensor:
        """A logit for each step or clip that has a label. `labelled` is laid out as `values`."""
        # A gap in the labels is hidden in the predictions too, or it would give them away.
        shown = self.appender(fused(x), [torch.where(labelled, values, 0)])
        return self.network(shown)[..., 0][labelled.any(-1)]


class CGAN(Compound):
    """The predictor is rewarded for fooling the critic; eq. 3.44 and 3.47 print the other sign."""

    def __init__(
        self,
        setup: Setup,
        predictor: Recipe,
        critic: Recipe,
        weight: float,
        wasserstein: bool,
        clip: float,
        predictor_steps: int,
        critic_steps: int,
    ) -> None:
        super().__init__()
        self.predictor = predictor.model(setup)
        self.critic = Critic(critic, setup)
        self._weight, self._wasserstein, self._clip = weight, wasserstein, clip
        self._turns = critic_steps, predictor_steps

    def _grow(self, widths: Mapping[str, int]) -> None:
        self.predictor.grow(widths, self.targets)
        self.critic.grow(widths, output_keys(self.targets))
        self._clip_critic()

    def forward(self, x: Inputs) -> Tensor:
        return self.predictor(x)

    def phases(self, course: Course) -> Iterator[Phase]:
        def fooling(x: Inputs) -> Attempt:
            def loss(outputs: Tensor, labels: Tensor) -> Tensor:
                verdicts = self._verdicts(x, expectations(outputs, self.targets), labels)
                return course.criterion(outputs, labels) + self._weight * self._doubt(verdicts)

            return self.predictor(x), loss

        batches = course.batches("critic")
        rival = Rival(
            self.critic, lambda: self.critic_loss(*next(batches)), self._clip_critic, *self._turns
        )
        yield course.phase(self.predictor, fooling, rival)

    def critic_loss(self, x: Inputs, labels: Tensor) -> Tensor:
        """The negative of eq. 3.45, or of eq. 3.46."""
        gold = [
            one_hot(own.long(), len(target.classes)) if target.classes else own[..., None]
            for target, own in zip(self.targets, labels.nan_to_num().unbind(-1), strict=True)
        ]
        real = self._verdicts(x, torch.cat(gold, -1).to(labels), labels)
        fake = self._verdicts(x, expectations(self.predictor(x), self.targets), labels)
        return self._doubt(real) + self._doubt(-fake)

    def _verdicts(self, x: Inputs, values: Tensor, labels: Tensor) -> Tensor:
        return self.critic(x, values, ~labels.isnan()[..., label_columns(self.targets)])

    def _doubt(self, verdicts: Tensor) -> Tensor:
        """The mean of -D for a Wasserstein critic, and else of -log D."""
        return (-verdicts if self._wasserstein else softplus(-verdicts)).mean()

    def _clip_critic(self) -> None:
        if self._wasserstein:
            for weight in self.critic.parameters():
                weight.data.clamp_(-self._clip, self._clip)  # eq. 3.48
