"""One module for each kind of evidence. `speaker.model.FRONT_ENDS` lists them."""
