/*
 * otf2_count ANCHOR: prints "COUNT REGION" for each region that an OTF2 trace enters.
 *
 * Every run's trace is checked, and otf2-print would take longer than the runs themselves.
 */
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Identifiers may be sparse, so definitions are kept in lists and searched. */
struct definition {
    struct definition *next;
    uint64_t id;
    char *text;          /* of a string */
    OTF2_StringRef name; /* of a region */
    uint64_t entries;    /* of a region */
};

static struct definition *strings, *regions, *locations;

static void require(bool condition, const char *failure)
{
    if (!condition) {
        fprintf(stderr, "otf2_count: %s\n", failure);
        exit(1);
    }
}

static struct definition *define(struct definition **list, uint64_t id)
{
    struct definition *definition = malloc(sizeof *definition);
    require(definition, "out of memory");
    *definition = (struct definition){.next = *list, .id = id};
    return *list = definition;
}

/* Moves the match to the front: a trace enters the same few regions over and over. */
static struct definition *find(struct definition **list, uint64_t id)
{
    struct definition **link = list;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    struct definition *match = *link;
    if (!match)
        return NULL;
    *link = match->next;
    match->next = *list;
    return *list = match;
}

/* OTF2 fixes the callbacks' long parameter lists. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef id, const char *text)
{
    define(&strings, id)->text = strdup(text);
    require(strings->text, "out of memory");
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    define(&regions, id)->name = name;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    define(&locations, id);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_enter(OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position,
                                  void *data, OTF2_AttributeList *attributes, OTF2_RegionRef region)
{
    /* TAU enters a region of its own that it never defines. */
    struct definition *definition = find(&regions, region);
    if (definition)
        definition->entries++;
    return OTF2_CALLBACK_SUCCESS;
}

static void read_definitions(OTF2_Reader *trace)
{
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(trace);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    require(reader && callbacks, "cannot open the definitions");
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_Reader_RegisterGlobalDefCallbacks(trace, reader, callbacks, NULL);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t read;
    require(OTF2_Reader_ReadAllGlobalDefinitions(trace, reader, &read) == OTF2_SUCCESS,
            "cannot read the definitions");
}

static void read_events(OTF2_Reader *trace, OTF2_LocationRef location)
{
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(trace, location);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    require(reader && callbacks, "cannot open a location's events");
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_Reader_RegisterEvtCallbacks(trace, reader, callbacks, NULL);
    OTF2_EvtReaderCallbacks_Delete(callbacks);

    /* A location's own definitions, where it has any, map its identifiers to the global ones. */
    uint64_t read;
    OTF2_DefReader *mappings = OTF2_Reader_GetDefReader(trace, location);
    if (mappings)
        OTF2_Reader_ReadAllLocalDefinitions(trace, mappings, &read);
    require(OTF2_Reader_ReadAllLocalEvents(trace, reader, &read) == OTF2_SUCCESS,
            "cannot read a location's events");
    OTF2_Reader_CloseEvtReader(trace, reader);
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: otf2_count ANCHOR");
    OTF2_Reader *trace = OTF2_Reader_Open(argv[1]);
    require(trace, "cannot open the trace");
    OTF2_Reader_SetSerialCollectiveCallbacks(trace);
    read_definitions(trace);

    for (struct definition *location = locations; location; location = location->next)
        OTF2_Reader_SelectLocation(trace, location->id);
    OTF2_Reader_OpenDefFiles(trace);
    OTF2_Reader_OpenEvtFiles(trace);
    for (struct definition *location = locations; location; location = location->next)
        read_events(trace, location->id);
    OTF2_Reader_Close(trace);

    for (struct definition *region = regions; region; region = region->next) {
        const struct definition *name = find(&strings, region->name);
        if (name && region->entries)
            printf("%" PRIu64 " %s\n", region->entries, name->text);
    }
    return 0;
}
