"""The BiLSTM encoder, and the kind of model that has it."""
