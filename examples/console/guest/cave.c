/* In the cave, a bat turns away from any other that it hears. */
#include "game.h"

enum {
    HEARING_RANGE = 60
};

IN_CAVE static void cave_echo(struct bat *bat, const struct bat *other)
{
    counts.cave_echo++;
    bat->speed_x = bat->x < other->x ? -5 : 5;
    bat->speed_y = bat->y < other->y ? -3 : 3;
}

IN_CAVE void cave_update(void)
{
    counts.cave_update++;
    for (int i = 0; i < BAT_COUNT; i++) {
        for (int other = 0; other < i; other++) {
            int across = bats[i].x - bats[other].x, down = bats[i].y - bats[other].y;
            if (across * across + down * down < HEARING_RANGE * HEARING_RANGE)
                cave_echo(&bats[i], &bats[other]);
        }
    }
}
