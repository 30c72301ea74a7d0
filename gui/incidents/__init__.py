"""The Incidents screen: predicting, the register, the model and the paper's comparison."""
