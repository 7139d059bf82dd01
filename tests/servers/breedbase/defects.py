"""A switch for each way in which Breedbase departs from BrAPI."""

from dataclasses import dataclass, fields


@dataclass(slots=True)
class Defects:
    """All are on by default. With one off, the server follows the standard in that respect."""

    # Reading observations.
    zeros_dropped: bool = True  # /observations leaves out each value "0", from its total too.
    observations_ignore_germplasm: bool = True  # Unless units are named too.
    observations_ignore_trial: bool = True  # In GET only.
    observations_ignore_level: bool = True  # Only version 1's `observationLevel` is heeded.
    time_range_fails: bool = True  # Two bounds with a time of day are a 500.
    end_date_means_midnight: bool = True  # So a bare date loses the last day.
    lone_time_bound_ignored: bool = True

    # Reading units.
    units_ignore_filters: bool = True  # Those of variable, season and location.
    include_observations_needs_text: bool = True  # In a search, "true" works and true does not.
    unit_observations_lack_season: bool = True  # `seasonDbId` is null; `year` is there.
    total_is_zero_past_the_end: bool = True
    study_given_as_trial: bool = True  # By the units of a study that is in no folder.
    treatment_level_in_factor: bool = True  # "name|ID | value = level"; `modality` is a definition.

    # Writing.
    filled_cell_skipped: bool = True  # A POST is echoed with the old id; at the same time, a 400.
    put_erases_time_and_collector: bool = True  # When they are not sent.
    put_picks_by_unit_and_trait: bool = True  # Not by id.
    put_skips_same_value: bool = True  # So the time alone cannot be changed.
    put_duplicates_repeated_score: bool = True  # Unless its time is sent as "2024-07-01 09:00:00".
    time_offset_dropped: bool = True  # 10:00+02:00 is stored as 10:00.
    zero_echoed_as_number: bool = True
    echo_order_varies: bool = True  # The rows of a write come back in another order.

    # Genotypes and images.
    calls_joined_by_commas: bool = True  # 0/1 is "A,G", ./. is "", and 0/. is "A".
    alternates_joined_by_commas: bool = True  # `alternate_bases` is the text "G,T".
    no_allele_matrix: bool = True
    starts_count_from_one: bool = True  # Only names like S1_1000 show it.
    variants_ignore_region: bool = True
    later_variant_pages_empty: bool = True  # And the total is of that page alone.
    later_image_pages_empty: bool = True
    variants_need_set: bool = True  # Without one, and by their own path, they are a 500.
    searched_start_is_text: bool = True
    empty_call_set_page_is_blank: bool = True  # [""]
    call_set_order_varies: bool = True  # From page to page, so that pages overlap.

    # Studies, germplasm and pedigrees.
    studies_ignore_location: bool = True  # GET does; a search heeds the id, but not the name.
    program_given_as_trial: bool = True  # By a study that is in no folder.
    wildcard_needs_match_method: bool = True  # Without it, `*` in a name is only itself.
    species_is_binomial: bool = True
    pedigree_takes_one_line: bool = True  # The first id. Depths count it, and nothing is paged.
    other_filters_ignored: bool = True  # Each route lists its own.

    # Every route.
    search_saves_one_page: bool = True  # That of its `page` and `pageSize`, or 100,000 rows.
    search_scalars_fail: bool = True  # A filter that is not a list, like `matchMethod`, is a 500.
    text_ids_fail: bool = True  # An id that is not a number breaks the SQL: a 500.
    missing_record_is_200: bool = True
    unknown_route_is_500: bool = True
    failed_sign_in_is_200: bool = True  # The reason is only in `metadata.status`.

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def none(cls) -> "Defects":
        return cls(**dict.fromkeys(cls.names(), False))
