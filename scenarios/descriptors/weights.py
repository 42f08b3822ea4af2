"""Finding the models that extractors need, without loading them."""

import json
from importlib import metadata
from pathlib import Path

from emolife.scenarios.faults import DataError

DEBIAN_LANDMARK_MODEL = Path("/usr/share/dlib/shape_predictor_68_face_landmarks.dat")

_EXTRAS = {"transformers": "pretrained", "av": "video", "dlib": "video"}
_SETTINGS = ("config.json", "preprocessor_config.json")
_WEIGHTS = (  # in the order in which transformers prefers them
    ("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json"),
    ("pytorch_model.bin", "pytorch_model-*-of-*.bin", "pytorch_model.bin.index.json"),
)


def installed_version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        wanted = f'".[{_EXTRAS[package]}]"' if package in _EXTRAS else package
        raise DataError(
            f"These descriptors need the package '{package}'. "
            f"In emolife's folder, run: pip install {wanted}"
        ) from None


def landmark_model(stated: Path | None) -> Path:
    path = stated or DEBIAN_LANDMARK_MODEL
    if not path.is_file():
        raise DataError(
            f"{path}: dlib's landmark model is not there. Run `apt install libdlib-data`, or set "
            f"the option `predictor` to your copy of {DEBIAN_LANDMARK_MODEL.name}."
        )
    return path.absolute()


def model_files(path: Path) -> list[Path]:
    """The files that decide what the model in a file or folder computes."""
    if path.is_file():
        return [path]
    return [path / name for name in _SETTINGS] + _weights_in(path)


def model_folder(model: str) -> Path:
    """A local folder as it is; a Hugging Face name is downloaded the first time."""
    folder = Path(model).absolute() if Path(model).is_dir() else _snapshot(model)
    if lacking := _lacking(folder):
        raise DataError(f"{model} is not a whole model: it has no {' and no '.join(lacking)}.")
    return folder


def encoder_depth(folder: Path, model: str, speech: bool) -> int:
    """The number of layers, if the model is of a kind whose frames can be placed in time."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except ValueError as error:
        raise DataError(f"{folder / 'config.json'} is not JSON: {error}.") from None
    kind = config.get("model_type")
    hears = kind == "whisper" or ("conv_stride" in config and not config.get("add_adapter"))
    depth = config.get("encoder_layers", config.get("num_hidden_layers"))
    if depth is None or not (hears if speech else "patch_size" in config):
        wanted = "Whisper, wav2vec 2.0, HuBERT or WavLM" if speech else "a ViT or DINOv2"
        raise DataError(f"{model} is a '{kind}' model, but this encoder takes {wanted}.")
    return int(depth)


def _weights_in(folder: Path) -> list[Path]:
    found = (sorted(file for name in names for file in folder.glob(name)) for names in _WEIGHTS)
    return next(filter(None, found), [])


def _lacking(folder: Path) -> list[str]:
    lacking = [name for name in _SETTINGS if not (folder / name).is_file()]
    return lacking if _weights_in(folder) else [*lacking, "weights"]


def _snapshot(name: str) -> Path:
    """The copy fetched first stays in use, so that a study neither changes nor needs a network."""
    from emolife.scenarios.descriptors import cache

    key = cache.key_of("snapshot", name)
    if (known := cache.recall(key)) and not _lacking(Path(known)):
        return Path(known)

    from huggingface_hub import snapshot_download

    try:
        for names in _WEIGHTS:
            folder = Path(snapshot_download(name, allow_patterns=[*_SETTINGS, *names]))
            if _weights_in(folder):
                break
    except Exception as error:  # the client raises its own kinds, and those of its HTTP library
        cause = str(error).strip().partition("\n")[0]
        raise DataError(
            f"'{name}' is not a folder, and could not be fetched from Hugging Face: {cause}"
        ) from None
    cache.remember(key, str(folder))
    return folder
