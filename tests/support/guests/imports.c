/* Calls other modules through its procedure linkage table. Builds for any architecture. */
int first(int value);
int second(int value);
int third(int value) __asm__("_ZN5shape4areaEi");
int entry(int value);

int entry(int value)
{
    return first(value) + second(value) + third(value);
}
