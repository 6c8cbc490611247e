"""Starting, loading and running Keras. Importing this module imports TensorFlow."""

import zipfile
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from hw.errors import UserError
from rawsense.data.base import take

BATCH_BYTES = 1 << 21


def gpu_name() -> str | None:
    if keras.backend.backend() == "jax":
        import jax

        return next((device.device_kind for device in jax.devices() if device.platform == "gpu"), None)
    gpus = tf.config.list_physical_devices("GPU")
    return tf.config.experimental.get_device_details(gpus[0]).get("device_name", "GPU") if gpus else None


def load_model(path: Path) -> keras.Model:
    """Safe mode builds registered layers only, so a stranger's file runs none of its own code."""
    try:
        return keras.saving.load_model(path, compile=False, safe_mode=True)
    except (OSError, ValueError, TypeError, KeyError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} is not a model that rawsense can load: {str(error)[:200]}") from error


def with_classes(model: keras.Model, classes: int) -> keras.Model:
    """The same network with a fresh last layer, for fine-tuning on other classes."""
    last = model.layers[-1]
    head = keras.layers.Dense.from_config(last.get_config() | {"units": classes, "name": f"after_{last.name}"})
    return keras.Model(model.input, head(last.input))


def predict(model: keras.Model, x: Any, batch_size: int | None = None) -> np.ndarray:
    """The network's output for every example. The last batch is padded, so that one shape is compiled."""
    parts = list(x.values()) if isinstance(x, dict) else [x]
    count = len(parts[0])
    if batch_size is None:
        batch_size = int(np.clip(BATCH_BYTES // sum(part[:1].nbytes for part in parts), 16, 512))
    batch_size = min(batch_size, 1 << (count - 1).bit_length())
    batches = (np.minimum(np.arange(start, start + batch_size), count - 1) for start in range(0, count, batch_size))
    return np.concatenate([model.predict_on_batch(take(x, rows)) for rows in batches])[:count]
