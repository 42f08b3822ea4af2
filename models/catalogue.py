"""The models that a study can name. Imports no torch."""

from pydantic import Field, PositiveFloat

from emolife.models.options import Method, Options


class Backbone(Method):
    noise: float = Field(0.0, ge=0, description="Deviation of Gaussian input noise in training.")
    dropout: float = Field(0.0, ge=0, lt=1, description="Between layers.")
    initial_range: float | None = Field(
        None, gt=0, description="Start its weights uniformly within ± this. Default: as torch does."
    )
    layers: int = Field(2, ge=1, le=32)
    units: int = Field(64, ge=1, le=8192, description="Per layer and direction.")


class Recurrent(Backbone):
    bidirectional: bool = Field(False, description="Also read each sequence backwards.")

    @property
    def operations(self) -> int:
        return 7 * self.layers * self.units**2 * (3 if self.bidirectional else 1)


class Gru(Recurrent):
    """Gated recurrent units, on a tuned CPU kernel or on cuDNN."""

    name = "gru"
    implementation = "emolife.models.gru:GRU"


class Lstm(Recurrent):
    """Long short-term memory, on a tuned CPU kernel or on cuDNN."""

    name = "lstm"
    implementation = "emolife.models.lstm:LSTM"


class Blstm(Lstm):
    """An LSTM that reads each sequence in both directions."""

    name = "blstm"

    bidirectional: bool = Field(True, description="Also read each sequence backwards.")


class Mlp(Backbone):
    """Dense layers with ReLUs, which take each step alone."""

    name = "mlp"
    implementation = "emolife.models.mlp:MLP"

    @property
    def operations(self) -> int:
        return self.layers * self.units**2


class PostProcessing(Options):
    """Median filter, centring, scaling and time shift, each kept only if the dev CCC rises."""

    windows: tuple[PositiveFloat, ...] = Field(
        (0.4, 0.8, 1.2, 2.0, 3.0, 4.0, 6.0, 8.0), description="Of the filter, in seconds."
    )
    shifts: tuple[float, ...] = Field(
        (-2.0, -1.2, -0.8, -0.4, -0.2, 0.2, 0.4, 0.8, 1.2, 2.0),
        description="Seconds by which predictions may come later, beyond `delay`.",
    )


MODELS: dict[str, type[Method]] = {model.name: model for model in (Gru, Lstm, Blstm, Mlp)}
