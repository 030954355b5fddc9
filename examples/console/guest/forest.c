/* In the forest, the wind throws bats about. */
#include "game.h"

IN_FOREST static void forest_gust(struct bat *bat)
{
    counts.forest_gust++;
    bat->speed_x = (int8_t)(next_random() % 15 - 7);
    bat->speed_y = (int8_t)(next_random() % 15 - 7);
}

IN_FOREST void forest_update(void)
{
    counts.forest_update++;
    for (int i = 0; i < BAT_COUNT; i++)
        if (next_random() % 8 == 0)
            forest_gust(&bats[i]);
}
