#include "tool/pictures/paints.h"

#include <math.h>
#include <string.h>

#include "base/array.h"

#define SOLID 0.95F

/* The first entry with a word that starts a word of the name wins. */
static const struct {
    const char *words;
    cb_paint paint;
} table[] = {
    {"water bubble seagrass kelp", {{48, 104, 190}, 0.72F}},
    {"lava fire magma", {{240, 110, 24}, SOLID}},
    {"glass barrier", {{200, 226, 238}, 0.3F}},
    {"ice", {{156, 190, 240}, 0.85F}},
    {"snow white plaster quartz calcite diorite", {{236, 240, 244}, SOLID}},
    {"leaves needles vine cactus bush azalea", {{58, 116, 50}, SOLID}},
    {"torch lantern lamp glowstone", {{255, 212, 110}, 0.6F}},
    {"dry savanna hay dead wheat", {{176, 160, 84}, 0.35F}},
    {"flower dandelion poppy tulip rose daisy", {{150, 168, 84}, 0.35F}},
    {"grass fern moss_ sapling junglegrass papyrus sugar rainforest", {{104, 160, 70}, 0.35F}},
    {"sand end_stone birch", {{216, 202, 152}, SOLID}},
    {"dirt podzol farmland mud coniferous permafrost", {{128, 94, 64}, SOLID}},
    {"log tree jungletree stem spruce dark_oak", {{100, 74, 46}, SOLID}},
    {"planks wood oak fence door chest ladder bookshelf", {{166, 130, 80}, SOLID}},
    {"deepslate basalt blackstone obsidian bedrock black", {{74, 74, 82}, SOLID}},
    {"netherrack nether red_ tiles", {{142, 62, 54}, SOLID}},
    {"granite desert terracotta hardened orange", {{166, 112, 84}, SOLID}},
    {"mossy green lime prismarine", {{100, 128, 96}, SOLID}},
    {"stone paving cobble andesite gravel tuff clay ore rock gray iron", {{134, 134, 138}, SOLID}},
    {"brick", {{164, 92, 74}, SOLID}},
    {"blue cyan lapis", {{70, 104, 172}, SOLID}},
    {"yellow gold", {{226, 190, 66}, SOLID}},
};

static bool starts_a_word(const char *name, const char *word, size_t length)
{
    for (const char *at = name; *at; at++) {
        const bool at_start = at == name || at[-1] < 'a' || at[-1] > 'z';
        if (at_start && strncmp(at, word, length) == 0)
            return true;
    }
    return false;
}

cb_colour cb_colour_of_hash(uint64_t hash)
{
    const double hue = (double)(hash % 360) / 60;
    uint8_t channels[3];
    for (int i = 0; i < 3; i++) {
        const double ramp = fabs(fmod(hue + 4 * i, 6) - 3) - 1;
        channels[i] = (uint8_t)(90 + 160 * CB_MIN(CB_MAX(ramp, 0), 1));
    }
    return (cb_colour){channels[0], channels[1], channels[2]};
}

cb_paint cb_paint_of(const cb_block_kind *kind)
{
    for (size_t i = 0; i < CB_COUNT_OF(table); i++) {
        for (const char *word = table[i].words; *word; word += strspn(word, " ")) {
            const size_t length = strcspn(word, " ");
            if (starts_a_word(kind->name, word, length))
                return table[i].paint;
            word += length;
        }
    }
    return (cb_paint){
        cb_colour_mix(cb_colour_of_hash(cb_kind_hash(kind)), (cb_colour){130, 124, 116}, 0.6),
        0.7F};
}
