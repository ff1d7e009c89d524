% A world whose first digit is the smaller has no label.
nn(net,[X],Y,[0,1,2,3]) :: digit(X,Y).
gap(X,Y,L) :- digit(X,A), digit(Y,B), A >= B, L is (A - B) mod 2.
