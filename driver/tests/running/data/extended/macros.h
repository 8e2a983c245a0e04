#pragma once
#define SQUARE(x) ((x) * (x))
void show(int x) { putint(x); putch(' '); }
