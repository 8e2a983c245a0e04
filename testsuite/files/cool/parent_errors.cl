-- RUN: -S -o -
class Main inherits Io { main() : Int { 0 }; };
class Text inherits String {};
