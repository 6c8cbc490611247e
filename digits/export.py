"""`export`: a LiteRT model for a robot's computer, checked against the Keras one."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from hw.errors import UserError, import_extra
from rawsense.files import atomic, write_text
from rawsense.results import Results, Share
from rawsense.system import Run

CHECKED = 256  # test crops
TOLERANCE = 1e-3  # of any probability
INPUTS = {
    3: "RGB from 0 to 255: one digit, stretched to the square; see digits.crops.square",
    2: "grey from 0 to 255: white on black, deskewed and centred; see digits.preprocess.normalised",
}


def converted(model: Any) -> bytes:
    """The network with a softmax, for any batch size, in LiteRT's built-in operations only."""
    import keras
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    if keras.backend.backend() != "tensorflow":
        raise UserError("export needs TensorFlow as the back end. Run it without KERAS_BACKEND.")
    function = tf.function(lambda crops: tf.nn.softmax(model(crops, training=False)), autograph=False)
    graph = function.get_concrete_function(tf.TensorSpec(model.input_shape, tf.float32, "crops"))
    return tf.lite.TFLiteConverter.from_concrete_functions([convert_variables_to_constants_v2(graph)]).convert()


def run_litert(content: bytes, inputs: np.ndarray) -> np.ndarray:
    interpreter = import_extra("ai_edge_litert.interpreter", "litert").Interpreter(model_content=content)
    given, taken = interpreter.get_input_details()[0]["index"], interpreter.get_output_details()[0]["index"]
    interpreter.resize_tensor_input(given, inputs.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(given, inputs.astype(np.float32))
    interpreter.invoke()
    return interpreter.get_tensor(taken)


def export(run: Run, prepare: Callable[[np.ndarray], np.ndarray]) -> Results:
    import_extra("ai_edge_litert", "litert")
    inputs = prepare(run.dataset.model_copy(update={"limit": CHECKED}).load().test.x[:CHECKED])
    content = converted(run.model)
    expected, found = run.system.probabilities(run.model, inputs), run_litert(content, inputs)
    if not (difference := float(np.abs(found - expected).max())) <= TOLERANCE:
        raise UserError(f"The LiteRT model's probabilities differ from Keras's by {difference:.2g}; none was written.")
    with atomic(run.out / "model.tflite") as temporary:
        temporary.write_bytes(content)
    description = {
        "input": {"shape": [None, *inputs.shape[1:]], "dtype": "float32", "content": INPUTS[inputs.ndim - 1]},
        "output": {"content": "a probability for each class", "classes": run.classes},
    }
    write_text(run.out / "model.json", json.dumps(description, indent=2) + "\n")
    agreement = Share.of(found.argmax(axis=1) == expected.argmax(axis=1))
    return Results({"agreement": agreement, "largest_difference": difference, "bytes": len(content)})
