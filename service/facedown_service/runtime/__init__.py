"""Tables in the store and over time: commits, stored formats, request ids, deadlines and watches."""
