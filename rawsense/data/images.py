"""Image data sets: square grey pictures, uint8, shaped (count, size, size)."""

import gzip
import warnings
import zlib
from abc import abstractmethod
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import numpy as np
from PIL import Image, ImageOps
from pydantic import Field

from hw.errors import UserError
from rawsense.data.base import Data, Dataset, Split, data_folder, fetch, list_classes
from rawsense.settings import Count, FilePath

IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm", ".pbm"})
IDX_FILES = ("train-images-idx3-ubyte", "train-labels-idx1-ubyte", "t10k-images-idx3-ubyte", "t10k-labels-idx1-ubyte")
DIGITS = [str(digit) for digit in range(10)]


class ImageSet(Dataset):
    """A set of labelled pictures."""

    limit: Count | None = None  # at most this many pictures in each split, for a quick trial

    @abstractmethod
    def read(self) -> Data: ...

    def load(self) -> Data:
        return self._loaded

    @cached_property
    def _loaded(self) -> Data:
        data = self.read()
        if self.limit is None:
            return data
        rng = np.random.default_rng(0)
        parts = (data.train, data.validation, data.test)
        train, validation, test = (part[np.sort(rng.permutation(len(part))[: self.limit])] for part in parts)
        return Data(train, validation, test, data.classes, [*data.notes, f"At most {self.limit} pictures a split."])

    def fit(self, picture: Image.Image, size: int) -> np.ndarray:
        """A user's picture in the form of this set's own."""
        return to_square(picture, size)


class Mnist5k(ImageSet):
    """5,000 digits of MNIST's training set that ship with rawsense, split 3,500 / 500 / 1,000."""

    def files(self) -> list[Path]:
        return [Path(str(files("rawsense.data") / "mnist_5k.npz"))]

    def read(self) -> Data:
        with np.load(self.files()[0]) as file:
            everything, parts = Split(file["images"], file["labels"].astype(np.int64)), file["parts"]
        return Data(everything[parts == 0], everything[parts == 1], everything[parts == 2], DIGITS)


class IdxSet(ImageSet):
    """MNIST's layout: four IDX files, zipped or not. The last twelfth of the training file validates."""

    folder: str
    url: str
    md5: Annotated[list[str], Field(min_length=4, max_length=4)]
    classes: list[str] = DIGITS

    def files(self) -> list[Path]:
        folder = data_folder(self.folder)
        paths = []
        for name, md5 in zip(IDX_FILES, self.md5, strict=True):
            unzipped = [path for path in (folder / name, folder / name.replace("-idx", ".idx")) if path.is_file()]
            paths.append(unzipped[0] if unzipped else fetch(folder, f"{name}.gz", f"{self.url}{name}.gz", f"md5:{md5}"))
        return paths

    def read(self) -> Data:
        paths = self.files()
        train, test = (self._pair(images, labels) for images, labels in (paths[:2], paths[2:]))
        cut = len(train) - max(1, len(train) // 12)
        return Data(train[:cut], train[cut:], test, self.classes)

    def _pair(self, images: Path, labels: Path) -> Split:
        split = Split(read_idx(images, 3), read_idx(labels, 1).astype(np.int64))
        if len(split.x) != len(split) or split.y.max() >= len(self.classes):
            raise UserError(f"{labels} does not hold the labels of {images}.")
        return split


def read_idx(path: Path, dimensions: int) -> np.ndarray:
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        magic, *shape = np.frombuffer(content, ">u4", 1 + dimensions)
        if magic != 0x800 + dimensions or not all(shape):
            raise ValueError("wrong header")
        return np.frombuffer(content, np.uint8, offset=4 + 4 * dimensions).reshape(shape)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise UserError(f"{path} is not a whole IDX file ({error}). Delete it to download it again.") from error


class ImageFolder(ImageSet):
    """A user's class folders. Pictures of any size and colour become grey squares, with their proportions kept."""

    path: FilePath
    size: Annotated[int, Field(ge=4, le=512)] = 28
    invert: bool = False  # for dark objects on a light ground
    validation: Annotated[float, Field(gt=0, le=0.45)] = 0.1
    test: Annotated[float, Field(gt=0, le=0.5)] = 0.2

    def files(self) -> list[Path]:
        return list_classes(self.path, IMAGE_SUFFIXES, self.validation, self.test).paths

    def read(self) -> Data:
        found = list_classes(self.path, IMAGE_SUFFIXES, self.validation, self.test)
        everything = Split(np.stack([self.fit(read_image(path), self.size) for path in found.paths]), found.labels)
        train, validation, test = (everything[found.parts == part] for part in range(3))
        return Data(train, validation, test, found.classes, found.notes)

    def fit(self, picture: Image.Image, size: int) -> np.ndarray:
        return to_square(ImageOps.invert(picture.convert("L")) if self.invert else picture, size)


def read_image(path: Path) -> Image.Image:
    """An upright 8-bit picture, "L" or "RGB". Pictures over Pillow's limit of 179 million pixels are refused."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as file:
            picture = ImageOps.exif_transpose(file)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UserError(f"{path} is not a readable picture: {error}") from error
    if picture.mode.startswith(("I", "F")):  # cameras seldom fill 16 bits, so the brightest pixel sets the scale
        values = np.asarray(picture, np.float32)
        if not np.isfinite(values).all():
            raise UserError(f"{path} holds pixels that are not finite.")
        return Image.fromarray(np.rint(255 * values.clip(0) / (values.max() or 1)).astype(np.uint8))
    if picture.has_transparency_data:  # a transparent ground becomes whichever of black and white shows the drawing
        picture = picture.convert("RGBA")
        ink = np.average(np.asarray(picture.convert("L")), weights=np.asarray(picture.getchannel("A")) + 1e-9)
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white" if ink < 32 else "black"), picture)
    return picture.convert("L" if picture.mode in ("1", "L") else "RGB")


def to_square(picture: Image.Image, size: int) -> np.ndarray:
    grey = picture.convert("L")
    width, height = (max(1, round(size * side / max(grey.size))) for side in grey.size)
    square = Image.new("L", (size, size))
    square.paste(grey.resize((width, height), Image.Resampling.BILINEAR), ((size - width) // 2, (size - height) // 2))
    return np.asarray(square)
