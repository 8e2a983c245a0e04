-- RUN: -S -o -
class A inherits B {};
class B inherits A {};
class Below inherits A {};
class Int {};
class Main { main() : Int { 0 }; };
class Main {};
