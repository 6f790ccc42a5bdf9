"""How each peer does each op. Every module of this package is a peer, and has:

NAME                            as the table prints it
version(bridge)                 a text for the report
calls(bridge, op, out, *inputs, **parameters)
                                yields its ways to do the work, if any, with all that can be
                                prepared done. A call returns its result, or leaves it in `out`
to_numpy(result)                optional: for a result that np.asarray cannot take
sits_out(bridge)                optional: whether to skip the rows whose yardstick it is
"""
