description: Whether a full 9x9 board is a valid Sudoku, on all 9^81 boards
types:
  digit: 1..9
slots:
  board: digit[9][9]  # by row, then column
define:
  columns: "[[row[c] for row in board] for c in range(9)]"
  boxes: "[[cell for row in board[r:r + 3] for cell in row[c:c + 3]] for r in (0, 3, 6) for c in (0, 3, 6)]"
label: all(distinct(unit) for unit in [*board, *columns, *boxes])
architecture: shared
support: all
