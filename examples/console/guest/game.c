#include "game.h"

enum {
    DEFAULT_FRAMES = 6000,
    LEVELS_PLAYED = 6,
    SCREEN_SIZE = 64
};

/* game.ld defines these. The address of each but the first is really a number. */
extern char level_memory[], forest_offset[], forest_size[], cave_offset[], cave_size[];

static const struct level {
    const char *disc_offset, *size;
    void (*update)(void);
} levels[] = {{forest_offset, forest_size, forest_update}, {cave_offset, cave_size, cave_update}};

struct counts counts;
struct bat bats[BAT_COUNT];
static uint8_t screen[SCREEN_SIZE][SCREEN_SIZE];

CALLED uint32_t next_random(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 16;
}

static inline int16_t wrapped(int position)
{
    return (int16_t)((position + WORLD_SIZE) % WORLD_SIZE);
}

CALLED static void move_bat(struct bat *bat)
{
    counts.move_bat++;
    bat->x = wrapped(bat->x + bat->speed_x);
    bat->y = wrapped(bat->y + bat->speed_y);
}

/* Returns a checksum of the picture, on which older positions fade. */
CALLED static uint32_t draw(uint32_t checksum)
{
    const int scale = WORLD_SIZE / SCREEN_SIZE;
    counts.draw++;
    for (int i = 0; i < BAT_COUNT; i++)
        screen[bats[i].y / scale][bats[i].x / scale] = UINT8_MAX;
    for (int y = 0; y < SCREEN_SIZE; y++) {
        for (int x = 0; x < SCREEN_SIZE; x++) {
            checksum = checksum * 31 + screen[y][x];
            screen[y][x] /= 2;
        }
    }
    return checksum;
}

/* Games reach the same code through a cached and an uncached window. This one takes each in turn.
 */
static uint32_t draw_through_mirror(uint32_t frame, uint32_t checksum)
{
    static const uintptr_t mirrors[] = {0, 0x80000000, 0xa0000000};
    uintptr_t mirror = has_mirrors() ? mirrors[frame % 3] : 0;
    return ((uint32_t(*)(uint32_t))((uintptr_t)draw | mirror))(checksum);
}

CALLED static bool play(uint32_t frame_count)
{
    const struct level *loaded = NULL;
    uint32_t checksum = 0;
    for (uint32_t frame = 0; frame < frame_count; frame++) {
        const struct level *level = &levels[frame * LEVELS_PLAYED / frame_count % 2];
        if (level != loaded &&
            !load_code(level_memory, (uintptr_t)level->disc_offset, (uintptr_t)level->size))
            return false;
        loaded = level;
        level->update();
        for (int i = 0; i < BAT_COUNT; i++)
            move_bat(&bats[i]);
        checksum = draw_through_mirror(frame, checksum);
    }
    report("checksum", checksum);
    return true;
}

/* Gives 0 for a text that is no number. */
static uint32_t parse_number(const char *text)
{
    uint32_t number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (*text - '0');
    return *text ? 0 : number;
}

int main(int argument_count, char **arguments)
{
    uint32_t frame_count = argument_count > 2 ? parse_number(arguments[2]) : DEFAULT_FRAMES;
    if (argument_count < 2 || !frame_count) {
        print("usage: game DISC [FRAMES]\n");
        return 2;
    }
    for (int i = 0; i < BAT_COUNT; i++)
        bats[i] = (struct bat){.x = wrapped((int)next_random()), .y = wrapped(i * 64)};
    if (!open_disc(arguments[1]) || !play(frame_count)) {
        print("cannot read the disc\n");
        return 1;
    }
    report("move_bat", counts.move_bat);
    report("draw", counts.draw);
    report("forest_update", counts.forest_update);
    report("forest_gust", counts.forest_gust);
    report("cave_update", counts.cave_update);
    report("cave_echo", counts.cave_echo);
    return 0;
}
