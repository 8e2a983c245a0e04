-- RUN: -S -o -
class Other {};
