"""Language models that propose smoother text, and the gate that judges it."""
