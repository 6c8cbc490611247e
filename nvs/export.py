"""`export`: the network, graph building included, as a SavedModel that needs only TensorFlow."""

import json
from dataclasses import asdict

import keras
import numpy as np
import tensorflow as tf

from hw.events import EVENT
from nvs.system import EventSystem, trained_frame
from nvs.windows import TICKS
from rawsense.files import write_text
from rawsense.results import Results
from rawsense.system import Run


def export(system: EventSystem, run: Run) -> Results:
    frame, model = trained_frame(run), run.model
    example = system.encode(np.zeros(0, EVENT), frame)
    events = tf.TensorSpec((None, *example["events"].shape[1:]), example["events"].dtype, "events")

    def serve(events: tf.Tensor, size: tf.Tensor) -> tf.Tensor:
        return keras.ops.softmax(model({"events": events[:, None], "size": size}, training=False))

    archive = keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint("serve", serve, [events, tf.TensorSpec((None, 2), "float32", "size")])
    archive.write_out(str(run.out / "saved_model"), verbose=False)
    facts = {
        "classes": run.classes,
        "events_shape": events.shape[1:].as_list(),
        "window": system.window,
        "ticks": TICKS,
    }
    write_text(run.out / "model.json", json.dumps(facts | asdict(frame), indent=2))
    return Results(notes=["Wrote saved_model/, whose serve(events, size) gives probabilities, and model.json."])
