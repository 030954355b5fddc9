/*
 * Random debugger commands wander through this guest. It builds as C and as C++, with no library.
 * Every loop and index is bounded, whatever the debugger writes into the variables.
 */
#ifdef __cplusplus
extern "C" int main(void);
#endif

/* A caller must not count on which registers its callee spares, since `jump` changes the callee. */
#ifdef __clang__
#define CALLED __attribute__((noinline))
#else
#define CALLED __attribute__((noipa))
#endif
#define INLINED static inline __attribute__((always_inline))

struct point {
    int x, y;
};

volatile int sink, seed = 7, rounds;
volatile short marks[4];
int table[8] = {5, 3, 8, 1, 9, 2, 7, 4};
struct point origin = {3, 4};

CALLED int add(int first, int second)
{
    return first + second + (seed & 1);
}

CALLED int is_odd(int n)
{
    return n & 1; /* for conditions, so it gets no breakpoint */
}

CALLED int fibonacci(int n)
{
    if (n < 2 || n > 6)
        return n;
    int left = fibonacci(n - 1);
    return left + fibonacci(n - 2);
}

INLINED int clamp(int value, int most)
{
    if (value > most)
        value = most;
    sink = value;
    return value;
}

CALLED int sort_once(int *items)
{
    int swaps = 0;
    for (int i = 0; i < 7; i++) {
        int item = items[i];
        if (item > items[i + 1]) {
            items[i] = items[i + 1];
            items[i + 1] = item;
            swaps++;
        }
    }
    return swaps;
}

CALLED struct point moved(struct point from, int n)
{
    from.x += clamp(n, 5);
    from.y = add(from.y, n) % 100;
    return from;
}

CALLED int choose(int n)
{
    switch (n & 7) {
    case 0:
        return add(n, 1);
    case 1:
        return fibonacci(3);
    case 2:
        sink = n / 3;
        break;
    case 3:
        sink = n * seed;
        break;
    case 4:
        return clamp(n, 2);
    case 5:
        sink = -n;
        break;
    }
    return sink;
}

CALLED void straight(void)
{
    marks[0] += 1;
    marks[1] += 2;
    marks[2] += 3;
    marks[3] += 4;
}

int (*volatile action)(int) = choose;

#ifdef __cplusplus
namespace shapes
{
struct Shape {
    virtual int area(int scale) const
    {
        return scale;
    }
};

struct Square : Shape {
    int side;
    explicit Square(int length) : side(length)
    {
    }
    ~Square()
    {
        sink = side;
    }
    CALLED int area(int scale) const override
    {
        return add(side * side, scale);
    }
};

template <typename Function> CALLED int twice(Function function, int n)
{
    return function(function(n));
}
} // namespace shapes

CALLED int measure(int n)
{
    shapes::Square square(n & 7);
    const shapes::Shape *volatile shape = &square;
    return shapes::twice([&](int scale) { return shape->area(scale); }, n);
}
#else
CALLED int measure(int n)
{
    return add(n, n);
}
#endif

CALLED void end_round(void)
{
    rounds++;
}

CALLED void play(int n)
{
    int total = fibonacci(2 + (n & 1));
    table[n & 7] = seed = (seed * 13 + 5) & 63;
    total += sort_once(table);
    origin = moved(origin, n);
    for (int turn = 0; turn < 2; turn++)
        total += action(n + turn);
    straight();
    sink = total + measure(n);
}

int main(void)
{
    for (int n = 0;; n++) {
        play(n);
        end_round();
    }
}
