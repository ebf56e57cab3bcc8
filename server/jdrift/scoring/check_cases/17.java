package shipping;

import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

class Parcels {
    enum Size { SMALL, MEDIUM, LARGE }

    /** An immutable pair of a street and a city. */
    «record¦ Address(String street, String city) {}»

    record Parcel(String id, Size size, int weight, Address address) {
        Parcel {
            if («weight <= 0») {
                throw new IllegalArgumentException("weight must be positive");
            }
        }
    }

    private final List<Parcel> parcels;

    Parcels(List<Parcel> parcels) {
        this.parcels = «List.copyOf¦(parcels);»
    }

    static int baseCents(Size size) {
        «return switch¦ (size) {
            case SMALL -> 400;
            case MEDIUM -> 650;
            case LARGE -> 990;
        };»
    }

    List<String> ids() {
        return parcels.stream().map(Parcel::id).«toList¦();»
    }

    Optional<Parcel> findById(String id) {
        return parcels.stream()
                .filter(parcel -> «parcel.id().equals(id)»)
                .«findFirst();»
    }

    int totalWeight() {
        return parcels.stream().«mapToInt(Parcel::weight).sum();»
    }

    Optional<Parcel> heaviest() {
        return parcels.stream().max(«Comparator.comparingInt(Parcel::weight)»);
    }

    BigDecimal totalPrice() {
        BigDecimal total = «BigDecimal.ZERO;»
        for («Parcel parcel : parcels») {
            BigDecimal price = BigDecimal.valueOf(baseCents(parcel.size()), 2);
            «total = total.add(price);»
        }
        return total;
    }

    static String cityOf(Object value) {
        if (value instanceof «Address address¦») {
            «return address.city();»
        }
        return "unknown";
    }

    static String labelTemplate() {
        return «"""¦
                To: %s
                City: %s
                """;»
    }
}
