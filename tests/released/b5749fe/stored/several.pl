% A world has an answer for each of its digits.
nn(net,[X],Y,[0,1,2]) :: digit(X,Y).
shown(X,Y,L) :- digit(X,A), L is A mod 2.
shown(X,Y,L) :- digit(Y,B), L is B mod 2.
