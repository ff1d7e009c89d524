% A world whose first digit is the smaller has no label.
img(x;y).
nn(digit(1,X),[0,1,2,3]) :- img(X).
gap((A-B)\2) :- digit(0,x,A), digit(0,y,B), A >= B.
