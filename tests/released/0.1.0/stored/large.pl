nn(net, [X], Y, [0,1,2,3]) :: digit(X,Y).
rest([], 0).
rest([X|Xs], R) :- rest(Xs, Q), digit(X, D), R is (Q + D) mod 3.
