"""`export`: the network as a SavedModel, with the analysis that makes its input."""

import json

from lofar.analysis import DARKEST, GREY_STEP
from lofar.system import Sonar
from rawsense.files import write_text
from rawsense.results import Results
from rawsense.system import Run


def export(system: Sonar, run: Run) -> Results:
    import keras

    model, analysis = run.model, system.lofar
    served = keras.Model(model.input, keras.layers.Softmax()(model.output))
    served.export(str(run.out / "saved_model"), format="tf_saved_model", verbose=False)
    facts = {
        "classes": run.classes,
        "lofar": analysis.model_dump(),
        "rate": analysis.rate,
        "frame_samples": analysis.length,
        "hop_samples": analysis.stride,
        "picture_shape": analysis.shape,
        "decibels_of_grey": {"at_0": DARKEST, "per_level": GREY_STEP},
    }
    write_text(run.out / "model.json", json.dumps(facts, indent=2))
    return Results(notes=["Wrote saved_model/, whose serve(pictures) gives probabilities, and model.json."])
