// Names that are mangled.
#include "runtime.h"

static volatile unsigned long sink;

namespace shapes
{
struct Square {
    long side;
    long area(int scale) const;
    __attribute__((always_inline)) long doubled() const
    {
        sink = side; /* doubled */
        return side * 2;
    }
};

long Square::area(int scale) const
{
    if (scale > 1)
        sink = doubled(); /* later block */
    return side * side * scale;
}

template <typename T> T twice(T value)
{
    return value + value;
}
} // namespace shapes

int main()
{
    shapes::Square square{3};
    for (int scale = 1; scale <= 3; scale++)
        report("area", shapes::twice(square.area(scale)));
    return 0;
}
