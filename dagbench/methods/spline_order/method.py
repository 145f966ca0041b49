import numpy as np
from dagbench.methods.spline_order.search import *
from dagbench.methods.spline_order.screening import screened
class SplineOrder: pass
def raw(samples, seed=0, **kw):
    rng=np.random.default_rng(seed)
    X=samples.observational().X
    if np.log(np.nanvar(X,0)+1e-300).std() < 1.5*np.sqrt(2/len(X)): kw['variances']='free'
    t=Table.of(screened(samples).samples,rng)
    g,f=Search(**kw).stages(t,rng,lambda s:None)
    b=np.argsort(t.places)
    return f.ordering.graph()[np.ix_(b,b)], f
