from ghostroom_shared.contracts.enquiries import Enquiry, Result
from ghostroom_shared.contracts.values import Count


class StatisticsRequest(Enquiry):
    as_of: Count = 0  # scoring stays silent until it has read the log this far


class StatisticsResult(Result):
    pass
