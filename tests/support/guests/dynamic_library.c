/* The library that dynamic_main.c is linked with. */
int scale(int value);

__thread int scalings = 100;

int scale(int value)
{
    scalings++;
    return value * 3; /* scales */
}
