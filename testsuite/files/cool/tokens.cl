-- RUN: --emit=tokens
CLASS True { x_1 <- fALSE <= "é\n" => 007 (* (* é *) *) @ };
