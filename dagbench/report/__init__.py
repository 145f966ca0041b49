"""Tables, figures and listings of recorded fits. Each is made from the DataFrame that frame.py builds."""
